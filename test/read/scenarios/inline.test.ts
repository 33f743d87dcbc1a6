import { expect } from 'chai';
import { And, Between, Brackets, In, IsNull, LessThan, Like, MoreThan, Not, Raw } from 'typeorm';
import { stepKey } from '../../../src/analyze/key';
import type { Case } from '../../../src/model/case';
import { readSuite } from '../../../src/read/suite';
import { CLUB, Club, Fee, Member } from '../../solve/club';
import { readCases, type Cases } from '../../solve/support';
import { describeDatabases } from '../../support/databases';

const CASES: Cases = {
  operators: ({ db, now }) =>
    db.some(Member, [
      {
        points: And(Between(1, 9), Not(In([2, 3]))),
        secret: Not(IsNull()),
        leftAt: LessThan(new Date('2020-01-01')),
      },
      {
        email: Raw((email) => `LOWER(${email}) = :mail`, { mail: 'a$' }),
        createdAt: MoreThan(now.minus({ days: 2 })),
      },
    ]),
  symbols({ db, when, text }) {
    const fee = db.one(Fee, { status: 'late' });
    db.none(Club, { name: Like(text`${fee.member.lastName}%`) });
    return when(db.count(Fee, { member: fee.member }), LessThan(fee.member.points.plus(1))) ? fee : 'none';
  },
  builder: ({ db }) =>
    db
      .query(Fee, 'fee')
      .leftJoin('fee.member', 'member')
      .innerJoin(Club, 'club', 'club.id = fee.club')
      .where(
        new Brackets((inner) =>
          inner.where('member.points IN (:...some)', { some: [1n, 2n] }).orWhere({ receipt: 1 }),
        ),
      )
      .count(2),
  set: ({ db }) =>
    db.some(Club, { set: { settings: { $: 1 } as object, name: ({ faker }) => faker.string.alpha(5) } }),
};

describeDatabases(
  "a plan's recording of a case beside its test",
  { entities: CLUB, dialects: ['sqlite'] },
  (database) => {
    const recorded = async () => {
      const live = await readCases(database.dataSource, CASES);
      const paths = [...live.recordings.values()];
      const inline = Object.keys(CASES).map((title, at) => ({
        title,
        file: 'a.test.ts',
        paths: paths[at] ?? [],
      }));
      return { live, text: JSON.stringify(inline) };
    };
    const reread = (text: string) =>
      readSuite({ dataSource: database.dataSource, scenarios: [], modelFiles: [], inline: JSON.parse(text) });

    it('reads as the case itself does', async () => {
      const { live, text } = await recorded();
      const meaning = ({ name, path, inputs, steps }: Case) => [
        name,
        path,
        inputs.map((each) => each.name),
        steps.map(stepKey),
        steps.map(({ written }) => written),
      ];
      expect(live.model.cases).to.have.length(5);
      expect((await reread(text)).model.cases.map(meaning)).to.deep.equal(live.model.cases.map(meaning));
    });

    it('is left out, with a warning, once the entities have changed under it', async () => {
      const { model, warnings } = await reread((await recorded()).text.replaceAll('"secret"', '"password"'));
      expect(model.cases.map(({ name }) => name)).not.to.include('operators');
      expect(warnings.map(({ cause }) => cause).join()).to.contain(
        '"operators" no longer suits the entities',
      );
    });
  },
);
