paths:
  /things/{thingId}:
    get:
      operationId: getThing
      parameters:
        - {name: id, in: path, required: true}
