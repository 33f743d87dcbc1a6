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
