import { expect } from 'chai';
import { commitGroup } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { everyType } from './column-types';
import { groupOf, inZone, suiteOf } from './support';

for (const zone of ['UTC', 'Pacific/Kiritimati', 'America/New_York']) {
  describeDatabases(
    `column types in ${zone}`,
    { entities: (dialect) => [everyType(dialect).entity] },
    (database) => {
      inZone(zone);
      const { row, loaded } = everyType(database.dialect);
      before(async () => commitGroup(await suiteOf(database.dataSource), groupOf({ sample: [row] })));

      it('reads back every value through the repository', async () => {
        const [found = {}] = await database.dataSource.getRepository('sample').find();
        const bytes = Buffer.from(found.bytes);
        expect({ ...found, bytes }).to.deep.equal(loaded);
      });

      it('is found by the values that the application has', async () => {
        const { at, day, price, exact, word, yes, big } = loaded;
        const where = { at, day, price, exact, word, yes, big };
        expect(await database.dataSource.getRepository('sample').countBy(where)).to.equal(1);
      });
    },
  );
}

describeDatabases(
  "column types with mysql2's timezone option",
  {
    entities: (dialect) => [everyType(dialect).entity],
    dialects: ['mysql'],
    options: { timezone: '-09:30' },
  },
  (database) => {
    it('reads back the same moment', async () => {
      const { row, loaded } = everyType('mysql');
      await commitGroup(await suiteOf(database.dataSource), groupOf({ sample: [row] }));
      const found = await database.dataSource.getRepository('sample').findOneByOrFail({ id: 1 });
      expect(found.at).to.deep.equal(loaded.at);
    });
  },
);

const PLAIN =
  'id whole words yes no ratio day word level tags note document price absent token big exact at zoned binaryJson'.split(
    ' ',
  );

describeDatabases(
  'many rows of plain types',
  { entities: (dialect) => [everyType(dialect, PLAIN).entity] },
  (database) => {
    inZone('Pacific/Kiritimati');

    it('read back as one row does', async () => {
      const { row, loaded } = everyType(database.dialect, PLAIN);
      const ids = Array.from({ length: 50 }, (_, at) => at + 1);
      await commitGroup(
        await suiteOf(database.dataSource),
        groupOf({ sample: ids.map((id) => ({ ...row, id })) }),
      );
      const found = await database.dataSource.getRepository('sample').find({ order: { id: 'ASC' } });
      expect(found).to.deep.equal(ids.map((id) => ({ ...loaded, id })));
    });
  },
);
