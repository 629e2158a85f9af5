paths:
  /things/{id}:
    get:
      operationId: "get\u001b[2Jthing"
      tags: [new]
      parameters: [{name: a, in: query, schema: {$ref: "#/nowhere"}}]
--- config
unknown = 1
