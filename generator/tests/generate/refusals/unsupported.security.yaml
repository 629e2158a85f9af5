paths:
  /things:
    get:
      security: [{digest: []}]
    put:
      security: [{certificate: []}]
    post:
      security: [{digest: []}, {token: []}]
components:
  securitySchemes:
    digest: {type: http, scheme: digest}
    certificate: {type: mutualTLS}
    token: {type: http, scheme: bearer}
