paths: {}
--- config
expose = "everything"
