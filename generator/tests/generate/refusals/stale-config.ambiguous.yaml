paths:
  /things/{id}:
    parameters: [{name: id, in: path, schema: {}}]
    get:
      operationId: read
      parameters:
        - {name: id, in: query, schema: {}}
        - {name: size, in: query, schema: {}}
    put: {operationId: replace}
    post:
      operationId: add
      requestBody: {content: {application/json: {}}}
--- config
[toolsets.things]
tags = ["things"]

[tools.read.arguments]
id = { description = "Which one?" }
"query:id" = { name = "other_id" }
size = { hide = true, env = "SIZE" }

[tools.replace]
title = "One"

[tools."PUT /things/{id}"]
title = "Another"

[tools.add]
media_type = "text/csv"
