openapi: 3.1.0
info: { title: Shop, version: "1" }
servers: [{ url: "https://shop.example/v1" }]
security: [{ key: [] }]
paths:
  /orders:
    get:
      operationId: listOrders
      summary: List the orders that are not yet archived
      tags: [Orders]
      parameters:
        - { name: limit, in: query, schema: { type: integer, format: int32, minimum: 1, maximum: 100, default: 20 } }
        - { name: state, in: query, description: Which orders., schema: { type: string, enum: [open, paid] } }
        - { name: ids, in: query, schema: { type: array, items: { type: string } } }
      responses:
        "200":
          description: The orders.
          content: { application/json: { schema: { type: object, properties: { total: { type: integer } } } } }
    post:
      operationId: createOrder
      summary: Create an order for a customer
      tags: [Orders]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Order" } } }
  /orders/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get: { operationId: getOrder, summary: Get an order with its lines, tags: [Orders] }
    delete: { operationId: deleteOrder, summary: Delete an order for good, tags: [Orders] }
  /search:
    post:
      operationId: searchOrders
      summary: Search orders by a filter
      tags: [Orders, Reports]
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, properties: { filter: { $ref: "#/components/schemas/Filter" } } }
  /totals:
    get: { operationId: getTotals, summary: Get what was sold each day, tags: [Reports] }
components:
  securitySchemes:
    key: { type: http, scheme: bearer }
    other: { type: apiKey, in: header, name: X-Key }
  schemas:
    Order:
      type: object
      required: [sku]
      properties:
        sku: { type: string, pattern: "^[A-Z]+$", maxLength: 12 }
        price: { type: number, multipleOf: 5 }
        note: { type: [string, "null"] }
        extra: { type: object, properties: { gift: { type: boolean } } }
        lines: { type: array, items: { $ref: "#/components/schemas/Line" } }
        payment: { oneOf: [{ $ref: "#/components/schemas/Card" }, { $ref: "#/components/schemas/Cash" }] }
    Line:
      type: object
      additionalProperties: false
      required: [count]
      properties: { count: { type: integer, minimum: 1 }, colour: { type: string } }
    Card:
      type: object
      required: [kind]
      properties: { kind: { type: string, const: card }, number: { type: string } }
    Cash:
      type: object
      required: [kind]
      properties: { kind: { type: string, const: cash } }
    Filter:
      type: object
      additionalProperties: false
      properties:
        text: { type: string }
        any: { type: array, items: { $ref: "#/components/schemas/Filter" } }
