paths:
  /things:
    get:
      parameters:
        - {name: a, in: query, schema: {$ref: "#/components/schemas/Dynamic"}}
        - {name: b, in: query, schema: {$ref: "#/components/schemas/Recursive"}}
components:
  schemas:
    Dynamic: {$dynamicAnchor: node, items: {$dynamicRef: "#node"}}
    Recursive: {$recursiveAnchor: true, items: {$recursiveRef: "#"}}
