import { expect } from 'chai';
import { EntitySchema } from 'typeorm';
import { columnOf, tableOf } from '../../../src/model/schema';
import { readSuite } from '../../../src/read/suite';
import { describeDatabases } from '../../support/databases';
import { withFiles } from './support';

const Item = new EntitySchema<{ id: number }>({
  name: 'item',
  columns: { id: { type: 'int', primary: true } },
});

describeDatabases('readSuite', { entities: [Item], dialects: ['sqlite'] }, (database) => {
  it('keeps the ranges that a model file declares', async () => {
    const file = { tables: { item: { columns: { id: { type: 'int', min: 5, max: 9 } } } } };
    const { model } = await withFiles([file], (modelFiles) =>
      readSuite({ dataSource: database.dataSource, scenarios: [], modelFiles }),
    );
    expect(columnOf(tableOf(model.schema, 'item'), 'id').domain).to.include({ min: 5n, max: 9n });
  });
});
