paths:
  /things:
    get:
      operationId: list
      parameters: [{name: size, in: query, schema: {}}]
    put: {operationId: replace}
--- config
name = "my things"
server = "things.example"
security = [["nobody"]]

[server_variables]
region = "eu"

[headers]
"X Y" = "z"

[toolsets."all things"]
tags = ["things"]

[tools.list.arguments.size]
name = "page size"

[tools.replace]
name = "replace all"
