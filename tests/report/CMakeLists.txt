carom_tests(report carom_report)
add_dependencies(report_tests carom)
