paths:
  /things:
    get: {operationId: listThings}
  /v2/invoices:
    get: {operationId: listInvoices}
    post:
      operationId: addInvoice
      tags: [Billing & Plans]
    put: {tags: [Billing & Plans]}
