import { expect } from 'chai';
import { IsNotEmpty, IsString, Max, Min } from 'class-validator';
import {
  ArrayContainedBy,
  ArrayContains,
  ArrayOverlap,
  JsonContains,
  LessThan,
  Like,
  MoreThan,
  Not,
  Raw,
  type DataSource,
} from 'typeorm';
import { Case, Scenario, type Path } from '../../src';
import { solve } from '../../src/solve/solve';
import { createScratch, DIALECTS, type Scratch } from '../support/databases';
import { billing } from './billing';
import { readCases, solveCases, type Cases } from './support';

const column = (rows: readonly Record<string, unknown>[], name: string) => rows.map((row) => row[name]);
const descending = (numbers: readonly unknown[]) => [...new Set(numbers.map(Number))].sort((a, b) => b - a);

for (const dialect of DIALECTS) {
  describe(`whole queries in scenarios (${dialect})`, () => {
    const { Team, Invoice, Balance } = billing(dialect);
    let scratch: Scratch;
    let dataSource: DataSource;

    before(async () => {
      scratch = await createScratch(dialect);
      dataSource = await scratch.open({ entities: [Team, Invoice, Balance] });
    });
    after(() => scratch.drop());

    const solved = async (cases: Cases) => (await solveCases(dataSource, cases)).rows;

    it('gives lists in their order, with no ties, and unlike the order of their keys', async () => {
      const rows = await solved({
        all: ({ db }) => db.many(Invoice, { where: { team: db.some(Team) }, order: { cents: 'DESC' } }, 25),
        oldest: ({ db }) =>
          db.many(Invoice, { where: { team: db.some(Team) }, order: { createdAt: 'ASC' } }, 3),
        page: ({ db }) => {
          const team = db.some(Team);
          const page = db.many(Invoice, { where: { team }, order: { cents: 'DESC' }, skip: 5, take: 5 }, 2);
          return { page, all: db.count(Invoice, { team }) };
        },
        unordered: ({ db }) => db.many(Invoice, { team: db.some(Team) }, 2),
        empty: ({ db }) => db.many(Invoice, { team: db.some(Team) }, 0),
      });
      expect(column(rows.all, 'cents'))
        .to.have.length(25)
        .and.deep.equal(descending(column(rows.all, 'cents')));
      expect(descending(column(rows.oldest, 'createdAt')).reverse()).to.deep.equal(
        column(rows.oldest, 'createdAt').map(Number),
      );
      expect(rows.oldest[0].id).to.not.equal(descending(column(rows.oldest, 'id')).at(-1));
      expect([rows.page.page.length, rows.page.all, rows.unordered.length, rows.empty]).to.deep.equal([
        2,
        7,
        2,
        [],
      ]);
    });

    it('pages through a search for text, with inputs for the page and its size', async () => {
      class Search {
        @Min(1) page!: number;
        @Min(1) @Max(100) size!: number;
        @IsNotEmpty() @IsString() word!: string;
      }
      @Scenario({ input: Search })
      class Paging {
        @Case()
        second({ db, guard, input, text }: Path<Search>) {
          guard(input.page, MoreThan(1));
          const where = { name: Like(text`%${input.word}%`) };
          const skip = input.page.minus(1).times(input.size);
          const page = db.many(Team, { where, order: { credit: 'ASC' }, skip, take: input.size }, 2);
          return { page, all: db.count(Team, where) };
        }
      }
      const { rows } = await solveCases(dataSource, {}, undefined, { scenarios: [Paging] });
      expect(rows['Paging.second'].page).to.have.length(2);
      expect(rows['Paging.second'].all).to.equal(4);
    });

    it("lets a list's items and the first row feed guards and later searches", async () => {
      const rows = await solved({
        items: ({ db, guard }) => {
          const list = db.many(Invoice, { where: { team: db.some(Team) }, order: { cents: 'DESC' } }, 20);
          guard(list[0].status, 'paid');
          guard(list[2].cents, list[0].cents.minus(5));
          guard(list[19].cents, 7);
          db.one(Team, { credit: list[1].cents, name: 'second' });
          return list;
        },
        latest: ({ db, guard }) => {
          const team = db.some(Team);
          const latest = db.first(Invoice, { where: { team }, order: { createdAt: 'DESC' } });
          guard(latest.status, 'void');
          return { latest, count: db.count(Invoice, { team }) };
        },
      });
      expect([
        rows.items[0].status,
        rows.items[0].cents - rows.items[2].cents,
        rows.items[19].cents,
      ]).to.deep.equal(['paid', 5, 7]);
      expect(rows.latest.latest.status).to.equal('void');
      expect(rows.latest.count).to.be.above(1);
    });

    it("keeps a row of its own beside another case's bound on a total of that table", async () => {
      const rows = await solved({
        large: ({ db, guard }) => {
          const total = db.sum(Invoice, 'cents', {});
          guard(total, MoreThan(500));
          return { total };
        },
        named: ({ db, guard }) => {
          guard(db.maximum(Team, 'id', {}), MoreThan(0));
          return { team: db.some(Team), invoice: db.some(Invoice) };
        },
      });
      expect(rows.large.total).to.be.above(500);
      expect(rows.named.team.credit).to.equal(0);
    });

    it('guards totals, branches on them, compares them with fields, and returns them', async () => {
      const rows = await solved({
        covered: ({ db, guard }) => {
          const team = db.some(Team, { credit: MoreThan(500) });
          db.count(Invoice, { team }, 3);
          guard(db.sum(Invoice, 'cents', { team }), team.credit);
          guard(db.minimum(Invoice, 'cents', { team }), MoreThan(100));
          return {
            team,
            sum: db.sum(Invoice, 'cents', { team }),
            more: db.maximum(Invoice, 'cents', { team }).plus(1),
          };
        },
        average: ({ db, when }) => {
          const where = { team: db.some(Team) };
          const isHigh = when(db.average(Invoice, 'cents', where), MoreThan(90_000), 'high');
          return { isHigh, average: db.average(Invoice, 'cents', where) };
        },
        below: ({ db }) => {
          const team = db.some(Team);
          const most = db.maximum(Invoice, 'cents', { team });
          return { invoice: db.some(Invoice, { team, cents: LessThan(most) }), most };
        },
      });
      expect(rows.covered.sum).to.equal(rows.covered.team.credit);
      expect(rows.covered.more).to.be.within(102, rows.covered.sum);
      expect(rows['average/high'].average).to.be.above(90_000);
      expect(rows['average/not high'].average ?? 0).to.be.at.most(90_000);
      expect(rows.below.invoice.cents).to.be.below(rows.below.most);
    });

    it('takes QueryBuilder chains as they are written', async () => {
      const rows = await solved({
        joined: ({ db }) =>
          db
            .query(Team, 'team')
            .leftJoinAndSelect('team.invoices', 'invoice')
            .where('invoice.cents = :cents', { cents: 123 })
            .orderBy('team.name', 'DESC')
            .take(2)
            .cache(true)
            .many(2),
        grouped: ({ db, guard }) => {
          const [top, second] = db
            .query(Invoice, 'invoice')
            .select('invoice.status', 'status')
            .addSelect('SUM(invoice.cents)', 'total')
            .where({ team: db.some(Team) })
            .groupBy('invoice.status')
            .having('COUNT(*) >= :least', { least: 2 })
            .orderBy('total', 'DESC')
            .rawMany<{ status: string; total: number }>(2);
          guard(top!.status, 'paid');
          guard(second!.total, 300);
          return [top, second];
        },
        total: ({ db, guard }) => {
          const query = db
            .query(Invoice, 'i')
            .select('COUNT(DISTINCT i.status)', 'kinds')
            .where({ team: db.some(Team) });
          const row = query.rawOne<{ kinds: number }>();
          guard(row.kinds, 3);
          return row;
        },
        nested: ({ db }) =>
          db
            .query(Team, 'team')
            .where((builder) => {
              const big = builder
                .subQuery()
                .select('i.teamId')
                .from(Invoice, 'i')
                .where('i.cents = :big', { big: 777 });
              return `team.id IN ${big.getQuery()}`;
            })
            .andWhereExists(db.query(Invoice, 'o').where('o.teamId = team.id').andWhere({ status: 'late' }))
            .one(),
        derived: ({ db }) =>
          db
            .query(Team, 'team')
            .leftJoin(
              (sub) =>
                sub
                  .select('i.teamId', 'id')
                  .addSelect('MAX(i.cents)', 'most')
                  .from(Invoice, 'i')
                  .groupBy('i.teamId'),
              'sizes',
              'sizes.id = team.id',
            )
            .where("team.name = 'small' AND COALESCE(sizes.most, 0) < 5")
            .some(),
        common: ({ db }) =>
          db
            .query(Team, 'team')
            .addCommonTableExpression(
              db.query(Invoice, 'i').select('i.teamId', 'id').where('i.cents = 888'),
              'odd',
            )
            .innerJoin('odd', 'o', 'o.id = team.id')
            .one(),
      });
      expect(rows.joined.map(({ invoices }: InstanceType<typeof Team>) => invoices[0]!.cents)).to.deep.equal([
        123, 123,
      ]);
      expect([rows.grouped[0].status, Number(rows.grouped[1].total), Number(rows.total.kinds)]).to.deep.equal(
        ['paid', 300, 3],
      );
      expect(Number(rows.grouped[0].total)).to.be.above(300);
      expect([rows.nested, rows.common].map(({ invoiceCount }) => Number(invoiceCount))).to.not.include(0);
      expect(rows.derived.name).to.equal('small');
    });

    it('searches views and virtual columns', async () => {
      const rows = await solved({
        view: ({ db, guard }) => {
          const balance = db.one(Balance, { teamId: db.some(Team).id, due: MoreThan(5000) });
          guard(balance.due, LessThan(5010));
          return balance;
        },
        virtual: ({ db }) => db.some(Team, { invoiceCount: 2 }),
        field: ({ db, guard }) => {
          const team = db.some(Team);
          guard(team.invoiceCount, 3);
          return team;
        },
      });
      expect(Number(rows.view.due)).to.be.within(5001, 5009);
      expect([rows.virtual, rows.field].map(({ invoiceCount }) => Number(invoiceCount))).to.deep.equal([
        2, 3,
      ]);
    });

    it('solves for paths in a document, and fills the rest of it', async () => {
      const plan = { postgres: "->> 'plan'", sqlite: "->> '$.plan'", mysql: '' }[dialect];
      const rows = await solved({
        paths: ({ db, guard }) => {
          const team = db.some(Team);
          guard(team.settings.limits.projects, MoreThan(team.credit.plus(40)));
          guard(team.settings.plan, 'gold');
          guard(team.settings.features.length(), 2);
          return { team, plan: team.settings.plan };
        },
        raw: ({ db }) =>
          db.one(Team, {
            settings: Raw((own) => `${plan ? `${own} ${plan}` : `JSON_VALUE(${own}, '$.plan')`} = 'silver'`),
          }),
        listed: ({ db }) => db.some(Team, { roles: Like('%admin%') }),
      });
      const { settings, credit } = rows.paths.team;
      expect(settings.limits.projects).to.be.above(credit + 40);
      expect([settings.plan, rows.paths.plan, settings.features.length]).to.deep.equal(['gold', 'gold', 2]);
      expect(rows.raw.settings.plan).to.equal('silver');
      expect(rows.listed.roles.join()).to.include('admin');
    });

    if (dialect === 'postgres')
      it("takes PostgreSQL's operators for JSON and arrays", async () => {
        const rows = await solved({
          json: ({ db }) =>
            db.one(Team, {
              settings: JsonContains({ limits: { projects: 3 }, plan: db.some(Invoice).status }),
            }),
          all: ({ db }) => db.one(Team, { labels: ArrayContains(['a', 'b']) }),
          overlap: ({ db }) => db.some(Team, { labels: ArrayOverlap(['x', 'y']), name: 'overlap' }),
          within: ({ db }) => db.some(Team, { labels: ArrayContainedBy(['m', 'n']), name: Not('overlap') }),
          any: ({ db }) => db.query(Team, 'team').where(':label = ANY(team.labels)', { label: 'z' }).one(),
        });
        expect(rows.json.settings).to.deep.include({ plan: 'open', limits: { projects: 3 } });
        expect(rows.all.labels).to.include.members(['a', 'b']);
        expect(rows.overlap.labels.join()).to.match(/\b[xy]\b/);
        expect(['m', 'n']).to.include.members(rows.within.labels);
        expect(rows.any.labels).to.include('z');
      });

    if (dialect !== 'sqlite') return;

    it('solves a long list', async () => {
      const rows = await solved({
        long: ({ db, guard }) => {
          const list = db.many(Invoice, { where: { team: db.some(Team) }, order: { cents: 'DESC' } }, 1000);
          guard(list[0].status, 'paid');
          return list;
        },
      });
      expect(descending(column(rows.long, 'cents'))).to.have.length(1000);
    });

    it('proves what it can, and calls the rest undecided', async () => {
      const { model } = await readCases(dataSource, {
        noRows: ({ db, guard }) => {
          db.none(Invoice);
          guard(db.sum(Invoice, 'cents'), MoreThan(0));
        },
        tooLarge: ({ db, guard }) => {
          guard(db.minimum(Invoice, 'cents'), MoreThan(db.maximum(Invoice, 'cents')));
        },
        recursive: ({ db }) =>
          db
            .query(Team, 'team')
            .addCommonTableExpression('SELECT 1 AS id UNION SELECT id + 1 FROM up', 'up', { recursive: true })
            .innerJoin('up', 'up', 'up.id = team.id')
            .none(),
      });
      const { unsolved } = await solve(model);
      expect(unsolved.map(({ reason }) => reason)).to.deep.equal(['infeasible', 'unsupported', 'timeout']);
      expect(unsolved[1]!.detail).to.include('A recursive WITH is not supported');
    });
  });
}
