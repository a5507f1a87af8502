carom_tests(engine carom_oracle carom_engine hwy::hwy)
