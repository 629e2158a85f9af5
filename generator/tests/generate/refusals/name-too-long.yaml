paths:
  /things:
    get:
      operationId: listAllOfTheThingsInTheRepositoryOfAnOrganizationForTheAuthenticatedUser
      parameters:
        - {name: "filter[configuration][environments][application][information][identifier]", in: query}
