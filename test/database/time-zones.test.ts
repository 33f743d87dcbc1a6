import { expect } from 'chai';
import { Check, Column, Entity, LessThan, PrimaryColumn } from 'typeorm';
import { loadGroup } from '../../src/database/load';
import { rolledBack } from '../../src/database/transaction';
import { describeDatabases } from '../support/databases';
import { counting, groupOf, inZone, suiteOf } from './support';

@Entity()
@Check('starts < ends')
class Offer {
  @PrimaryColumn('int') id!: number;
  @Column() starts!: Date;
  @Column() ends!: Date;
  @Column() printed!: Date;
  @Column() used!: Date;
  @Column('date') due!: string;
}

const offer = [
  {
    id: 1,
    starts: 'now-2m',
    ends: 'now-1m',
    printed: '2024-05-01T09:59:59.000Z',
    used: 'now-1m',
    due: 'now',
  },
  {
    id: 2,
    starts: 'now+1m',
    ends: 'now+2m',
    printed: '2024-05-01T10:00:01.000Z',
    used: 'now+1m',
    due: 'now+1d',
  },
];

const SEARCHES = ['ends < CURRENT_TIMESTAMP', `printed < '2024-05-01 10:00:00'`, 'due = CURRENT_DATE'].map(
  (condition) => `SELECT * FROM offer WHERE ${condition}`,
);

// At any hour, one of the two sessions is on another day than UTC.
for (const [own, session] of [
  ['Pacific/Pago_Pago', '+13:00'],
  ['Asia/Kathmandu', '-12:00'],
] as const) {
  describeDatabases(`a process in ${own} and a session at ${session}`, { entities: [Offer] }, (database) => {
    inZone(own);

    it("agrees with the database's clock, with times in SQL and with the application's Dates", async () => {
      const cases = SEARCHES.map((search) => counting(search, search, '= 1'));
      const suite = await suiteOf(database.dataSource, { cases });
      await rolledBack(database.dataSource, async (runner) => {
        if (database.dialect === 'mysql') await runner.query(`SET time_zone = '${session}'`);
        if (database.dialect === 'postgres')
          await runner.query(`SET TIME ZONE INTERVAL '${session}' HOUR TO MINUTE`);
        await loadGroup(
          runner,
          suite,
          groupOf({ offer }, Object.fromEntries(SEARCHES.map((name) => [name, {}]))),
        );
        for (const search of SEARCHES) {
          expect(await runner.query(search.replace('*', 'id')), search).to.deep.equal([{ id: 1 }]);
        }
        expect(await runner.manager.countBy(Offer, { used: LessThan(new Date()) })).to.equal(1);
      });
    });
  });
}
