paths:
  /things:
    get:
      security: [{bearerAuth: []}]
    put:
      security: [{BearerAuth: [], tenant: []}]
    post:
      security: [{bearerAuth: []}, {BearerAuth: []}]
    delete:
      security: [{bearerAuth: []}, {}]
components:
  securitySchemes:
    BearerAuth: {type: http, scheme: bearer}
