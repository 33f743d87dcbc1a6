import { promisify } from 'node:util';
import { expect } from 'chai';
import { Entity, ManyToOne, PrimaryColumn } from 'typeorm';
import { exportSql } from '../../src/database/export';
import { describeDatabases } from '../support/databases';
import { everyType } from './column-types';
import { ADA, Customer, SHOP } from './shop';
import { dump, groupOf, inZone, suiteOf } from './support';

@Entity()
class Twin {
  @PrimaryColumn('int') id!: number;
  @ManyToOne(() => Twin) other!: Twin;
}

describeDatabases(
  'exporting SQL',
  { entities: (dialect) => [...SHOP, Twin, everyType(dialect).entity] },
  (database) => {
    inZone('Australia/Eucla');

    it('changes nothing, and gives a script that makes the state', async () => {
      const { dataSource, dialect, scratch } = database;
      const { row, loaded } = everyType(dialect);
      const twin = [1, 2].map((id) => ({ id, otherId: 3 - id }));
      const before = await dump(dataSource);
      const { sql } = await exportSql(
        await suiteOf(dataSource),
        groupOf({ ...ADA.rows, sample: [row], twin }),
      );
      expect(await dump(dataSource)).to.deep.equal(before);

      if (dialect === 'sqlite') {
        const native = await dataSource.createQueryRunner().connect();
        await (dataSource.options.type === ('sqlite' as string)
          ? promisify(native.exec).call(native, sql)
          : native.exec(sql));
      } else {
        await (await scratch.open({ multipleStatements: true })).query(sql);
      }
      const [found = {}] = await dataSource.getRepository('sample').find();
      expect({ ...found, bytes: Buffer.from(found.bytes) }).to.deep.equal(loaded);
      expect(await dataSource.manager.countBy(Twin, { id: 1, other: { id: 2 } })).to.equal(1);
      expect((await dataSource.manager.save(Customer, { name: 'New' })).id).to.equal(51);
    });
  },
);
