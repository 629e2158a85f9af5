paths:
  /things:
    get: {operationId: things}
    put: {operationId: things}
--- config
prefx = "acme_"
headers = {Authorization = "Bearer 123"}

[toolsets.things]
tags = ["things"]

[tools.things]
exclud = "unsafe"
