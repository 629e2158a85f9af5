paths:
  /things:
    get:
      operationId: listThings
      parameters:
        - {name: limit, in: query, schema: {type: integer, maximum: 50}}
        - {name: view, in: query, schema: {enum: [short, long]}}
--- config
toolsets.things.tags = ["things"]

[tools.listThings]
examples = [{limit = 5}, {limit = 500}]
arguments.view.fixed = "full"
