openapi: 3.1.0
info: {title: Albums, version: "1"}
servers: [{url: "https://albums.example"}]
paths:
  /albums/{path}/{view}:
    get:
      operationId: getAlbum
      summary: Get an album
      parameters:
        - {name: path, in: path, required: true, x-multi-segment: true, schema: {type: string}}
        - {name: view, in: path, required: true, style: matrix, explode: true, schema: {type: string}}
        - {name: ids, in: query, explode: false, schema: {type: array, items: {type: integer}}}
        - {name: "page[size]", in: query, schema: {type: integer}}
        - {name: width (cm), in: query, schema: {type: integer}}
        - {name: next, in: query, allowReserved: true, schema: {type: string}}
        - {name: sort, in: query, style: pipeDelimited, schema: {type: array, items: {type: string}}}
        - {name: X-Trace, in: header, schema: {type: string}}
        - {name: theme, in: cookie, schema: {type: string}}
      responses:
        "200":
          description: The album.
          headers: {X-Total: {schema: {type: integer}}}
          content:
            application/json:
              schema: {type: object, properties: {title: {type: string}, password: {type: string}}}
  /photos:
    post:
      operationId: addPhoto
      summary: Add a photo
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              properties:
                photo: {type: string, format: binary}
                place: {type: object, properties: {city: {type: string}}}
                tags: {type: array, items: {type: string}}
                thumbnail: {type: string, format: binary}
            encoding:
              photo: {contentType: "image/png, image/jpeg"}
              place: {contentType: application/json; charset=utf-8}
              tags: {explode: false}
      responses: {"204": {description: Added.}}
  /labels/{name}:
    post:
      operationId: addLabel
      summary: Add a label
      parameters: [{name: name, in: path, required: true, schema: {type: string}}]
      requestBody:
        content:
          application/x-www-form-urlencoded; charset=utf-8:
            schema:
              type: object
              properties:
                name: {type: string}
                colours: {type: array, items: {type: string}}
                style: {type: object, properties: {bold: {type: boolean}}}
            encoding: {colours: {style: spaceDelimited}, style: {style: deepObject}}
      responses: {"204": {description: Added.}}
  /notes:
    post:
      operationId: addNote
      summary: Add a note
      requestBody: {content: {text/plain: {schema: {type: string}}}}
      responses: {"204": {description: Added.}}
