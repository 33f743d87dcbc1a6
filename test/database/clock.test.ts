import { expect } from 'chai';
import { MaxDate } from 'class-validator';
import { Check, Column, CreateDateColumn, Entity, LessThan, MoreThan, PrimaryColumn, Raw } from 'typeorm';
import { commitGroup } from '../../src/database/seed';
import { solve } from '../../src/solve/solve';
import { readFlow } from '../read/scenarios/support';
import { describeDatabases } from '../support/databases';

const DAY = 86_400_000;

@Entity()
@Check('starts < ends')
class Trial {
  @PrimaryColumn('int') id!: number;
  @Column() starts!: Date;
  @Column() ends!: Date;
  @Column() @MaxDate(() => new Date()) seen!: Date;
  @Column('date') billed!: string;
  @CreateDateColumn() created!: Date;
}

class Reminder {
  at!: Date;
}

describeDatabases('a plan with times relative to now', { entities: [Trial] }, (database) => {
  it('holds on the real clock more than a year after it was solved', async () => {
    const { dataSource } = database;
    const suite = await readFlow(
      dataSource,
      ({ input, db, guard, now, today }) => {
        db.count(Trial, { created: MoreThan(now.minus({ days: 7 })) }, 3);
        db.one(Trial, { ends: Raw((ends) => `${ends} > CURRENT_TIMESTAMP`) });
        db.one(Trial, { billed: today.minus({ days: 1 }) });
        const expired = db.some(Trial, { ends: LessThan(now) });
        guard(expired.ends, MoreThan(now.minus({ days: 2 })));
        guard(input.at, MoreThan(expired.ends));
        return expired;
      },
      Reminder,
    );
    const { groups } = await solve(suite.model, { jobs: 1, now: BigInt(Date.now() - 400 * DAY) });
    expect(groups).to.have.length(1);

    const { cases } = await commitGroup(suite, groups[0]!);
    const { input, outcome } = await suite.load(dataSource.manager, cases[0]!);
    const weekAgo = new Date(Date.now() - 7 * DAY);
    expect(await dataSource.manager.countBy(Trial, { created: MoreThan(weekAgo) })).to.equal(3);
    expect((outcome as Trial).ends).to.be.within(new Date(Date.now() - 3 * DAY), (input as Reminder).at);
    expect(await dataSource.manager.countBy(Trial, { seen: MoreThan(new Date()) })).to.equal(0);
  });
});
