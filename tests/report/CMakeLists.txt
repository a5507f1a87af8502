carom_tests(report carom_report carom_io)
add_dependencies(report_tests carom)
