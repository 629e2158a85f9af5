paths:
  /things:
    post:
      operationId: addThing
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/Shelf"}}}}
components:
  schemas:
    Crate: {properties: {shelf: {$ref: "#/components/schemas/Shelf"}}}
    Shelf: {items: {$ref: "#/components/schemas/Crate"}}
