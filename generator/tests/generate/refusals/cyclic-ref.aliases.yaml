paths:
  /things:
    get:
      parameters: [{name: a, in: query, schema: {$ref: "#/components/schemas/Tick"}}]
    put:
      parameters: [{$ref: "#/components/parameters/Loop"}]
components:
  parameters:
    Loop: {$ref: "#/components/parameters/Loop"}
  schemas:
    Tick: {$ref: "#/components/schemas/Tock"}
    Tock: {anyOf: [{$ref: "#/components/schemas/Tick"}, {type: string}]}
--- config
recursive = ["Tick"]
toolsets.things.tags = ["things"]
