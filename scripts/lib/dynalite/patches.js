// dynalite 4.0.0 ends a query by calling its iterator's return(), if it has one, but Level's iterators have only close().
// Each one left open keeps its memory, and every file of the table as it then was, until the process ends.
const { AbstractKeyIterator, AbstractValueIterator } = require('abstract-level');

for (const { prototype } of [AbstractKeyIterator, AbstractValueIterator]) {
  prototype.return = prototype.close;
}

// It also throws a request's error, and so ends whenever a caller dies in the middle of a request.
const { IncomingMessage } = require('node:http');
const { emit } = IncomingMessage.prototype;

IncomingMessage.prototype.emit = function (event, ...details) {
  return event === 'error' && details[0]?.code === 'ECONNRESET' ? false : emit.call(this, event, ...details);
};

// It takes a request to add an index, and adds none. Ration adds one before any item has its keys, so none needs filling.
const { types } = require('./node_modules/dynalite/validations/updateTable');
const creation = require('./node_modules/dynalite/validations/createTable').types;

types.AttributeDefinitions = { type: 'List', children: creation.AttributeDefinitions.children };
delete types.GlobalSecondaryIndexUpdates.children.children.Create.children.ProvisionedThroughput.notNull;

const action = require.resolve('./node_modules/dynalite/actions/updateTable');
const updateTable = require(action);

require.cache[action].exports = (store, request, answer) => {
  const index = request.GlobalSecondaryIndexUpdates?.[0]?.Create;
  if (!index) return updateTable(store, request, answer);
  store.tableDb.lock(request.TableName, (release) => {
    const done = release(answer);
    store.getTable(request.TableName, false, (error, table) => {
      if (error) return done(error);
      if (!table.GlobalSecondaryIndexes.some(({ IndexName }) => IndexName === index.IndexName)) {
        table.AttributeDefinitions.push(...request.AttributeDefinitions);
        table.GlobalSecondaryIndexes.push({ ...index, IndexStatus: 'ACTIVE' });
      }
      store.tableDb.put(request.TableName, table, (failure) => done(failure, { TableDescription: table }));
    });
  });
};
