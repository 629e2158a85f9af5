paths:
  /things:
    get: {operationId: getThings}
    post: {operationId: searchTools}
  /things/{id}:
    get:
      operationId: get-things
      parameters: [{name: id, in: path}]
