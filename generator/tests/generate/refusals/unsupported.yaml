paths:
  /things:
    get:
      parameters: [{name: a, in: query, schema: {pattern: "(unclosed"}}]
    put:
      requestBody: {content: {application/xml: {schema: {properties: {a: {type: string}}}}}}
    post:
      security: [{digest: []}]
components:
  securitySchemes:
    digest: {type: http, scheme: digest}
