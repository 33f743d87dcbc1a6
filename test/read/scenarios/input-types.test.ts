import { expect } from 'chai';
import { Column, Entity, In, PrimaryColumn, Raw } from 'typeorm';
import { Case, Scenario, seed, type Path } from '../../../src';
import { describeDatabases } from '../../support/databases';
import { seeded } from '../entities/seeded';
import { eachPath } from './each-path';
import { Paged as Page } from './requests';

const sealed = {
  to: (text: string) => `v1:${text}`,
  from: (stored: string) => /^v1:(.*)/.exec(stored)![1],
};

@Entity()
class Visit {
  @PrimaryColumn('bigint') id!: string;
  @Column() email!: string;
  @Column('decimal', { precision: 8, scale: 2 }) fee!: string;
  @Column({ transformer: sealed }) code!: string;
  @Column('date') day!: string;
}

class Request extends Page {
  id!: string;
  big!: bigint;
  fee!: number;
  exactFee!: string;
  limit!: string;
  email!: string;
  comment?: string | null;
  urgent!: boolean;
  since!: Date;
  day!: Date;
  emails!: readonly string[];
  format!:
    | 'csv' // or: 'xml';
    | 'pdf';

  constructor(readonly token: string) {
    super();
  }

  describe(comment: number) {
    return { urgent: comment };
  }
}

@Scenario({ input: Request })
class Declared {
  @Case()
  all({ db, guard, input }: Path<Request>) {
    guard(':limit + 1 > 100', { limit: input.limit });
    db.query(Visit, 'visit')
      .where({ id: input.id, fee: input.exactFee, email: In(input.emails) })
      .andWhere('visit.fee < :fee AND visit.id > :big AND visit.day >= :day', {
        fee: input.fee,
        big: input.big,
        day: input.day,
      })
      .one();
    const { email, comment, urgent, since, format, token, size, direction, priority } = input;
    return { email, comment, urgent, since, format, token, size, direction, priority };
  }
}

/** `scenarioOf` declares its scenario in a file that does not import this class, so only its use tells its types. */
class Unseen {
  id!: string;
  fee!: string;
  email!: string;
  name!: string;
  code!: string;
  since!: Date;
  urgent!: boolean;
}

describeDatabases('an input with no decorator', { entities: [Visit], fresh: true }, (database) => {
  it('has the type that its class declares', async function () {
    // The sqlite3 package sends a bigint parameter as NULL, so the application's own query could find no row.
    if (process.env.TEST_SQLITE_DRIVER === 'sqlite' && database.dialect === 'sqlite') this.skip();
    const { cases, unsolved } = await seed(database.dataSource, { scenarios: [Declared], jobs: 1 });
    expect(unsolved).to.deep.equal([]);
    const input = cases[0]?.input as Request;
    const types = Object.entries(input).map(([name, value]) => [name, (value as object).constructor]);
    expect(Object.fromEntries(types)).to.deep.equal({
      ...Object.fromEntries(
        'id exactFee limit email comment format token direction'.split(' ').map((name) => [name, String]),
      ),
      big: BigInt,
      fee: Number,
      size: Number,
      priority: Number,
      urgent: Boolean,
      since: Date,
      day: Date,
      emails: Array,
    });
    expect(input.email).to.include('@');
    expect(Number(input.limit)).to.be.above(99);
    expect(input.format).to.be.oneOf(['csv', 'pdf']);
    expect(input.direction).to.be.oneOf(['up', 'down']);
    expect(input.priority).to.be.oneOf([10, 11]);
    const visit = await database.dataSource.manager.findOneByOrFail(Visit, { id: input.id });
    expect(input.emails).to.include(visit.email);
  });

  it("is spelled as the entity's property that it meets", async () => {
    const { input } = await seeded(
      database.dataSource,
      ({ db, input }) => db.one(Visit, { id: input.id, fee: input.fee }),
      { input: Unseen },
    );
    const [visit] = await database.dataSource.manager.find(Visit);
    expect({ id: input.id, fee: input.fee }).to.deep.equal({ id: visit?.id, fee: visit?.fee });
  });

  it('has the type that SQL needs of it, also on the paths that do not use it', () =>
    eachPath(
      database,
      Unseen,
      ({ db, guard, when, input, now }) => {
        if (!db.exists(Visit) || when(input.urgent, true)) return;
        const names = { email: input.email, name: input.name };
        db.one(Visit, {
          code: input.code,
          email: Raw((it) => `LOWER(${it}) = LOWER(:email) AND ${it} <> UPPER(:name)`, names),
        });
        guard(':since < :now', { since: input.since, now });
      },
      ({ input: { code, email, name, urgent, since } }) =>
        expect([code, email, name, urgent, since].map((each) => each.constructor)).to.deep.equal([
          String,
          String,
          String,
          Boolean,
          Date,
        ]),
    ));
});
