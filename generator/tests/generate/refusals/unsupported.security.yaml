paths:
  /things:
    get:
      security: [{digest: []}]
    put:
      security: [{certificate: [], token: []}]
    post:
      security: [{digest: []}, {token: []}]
components:
  securitySchemes:
    digest: {type: http, scheme: digest}
    certificate: {type: mutualTLS}
    token: {type: http, scheme: bearer}
