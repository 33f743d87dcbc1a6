import { expect } from 'chai';
import { EntitySchema, type EntitySchemaOptions, type QueryRunner } from 'typeorm';
import { connect, type AccessMode } from '../../src/database/connect';
import { commitGroup } from '../../src/database/seed';
import { describeDatabases } from '../support/databases';
import { dump, failureOf, groupOf, suiteOf } from './support';

const id = { type: 'int', primary: true } as const;
const offer = (price: object = {}, more: Partial<EntitySchemaOptions<object>> = {}) =>
  new EntitySchema<object>({
    name: 'offer',
    columns: { id, price: { type: 'decimal', precision: 5, scale: 0, default: 20, ...price } },
    ...more,
  });
const SHOP = new EntitySchema<object>({ name: 'shop', columns: { id } });
const OFFERS = groupOf({ offer: [1, 2].map((key) => ({ id: key, price: 20 })) });

class AddTag1700000000000 {
  up = (runner: QueryRunner) => runner.query('CREATE TABLE tag (id int)');
  down = (runner: QueryRunner) => runner.query('DROP TABLE tag');
}

describeDatabases('synchronize', { entities: [], fresh: true }, (database) => {
  const stored = () => database.scratch.open({ synchronize: false });
  const isOnServer = database.dialect !== 'sqlite';

  async function open(entities: EntitySchema[], settings = {}, access: AccessMode = 'write') {
    const connection = await connect(
      database.scratch.dataSource({ entities, synchronize: true, ...settings }),
      access,
    );
    const { dataSource } = connection;
    const pending = async () => (await dataSource.driver.createSchemaBuilder().log()).upQueries;
    return {
      ...connection,
      pending,
      seed: async (group = OFFERS) => commitGroup(await suiteOf(dataSource), group),
    };
  }

  async function seedOnce(entities: EntitySchema[], ownRow?: string) {
    const first = await open(entities);
    await first.seed();
    await first.close();
    if (ownRow) await (await stored()).query(ownRow);
  }

  const CHANGES = {
    'a wider decimal': [offer(), offer({ precision: 10, scale: 2 })],
    'a new unique': [offer(), offer({ unique: true })],
    'a new index over two columns': [
      offer(),
      offer({}, { indices: [{ columns: ['price', 'id'] as never, unique: true }] }),
    ],
    // TypeORM keeps no checks on MySQL.
    ...(database.dialect !== 'mysql' && {
      'a removed check': [offer({}, { checks: [{ expression: 'price > 10' }] }), offer()],
    }),
  };
  for (const [title, [was, is]] of Object.entries(CHANGES) as [string, [EntitySchema, EntitySchema]][]) {
    it(`follows ${title} in a table of our rows`, async () => {
      await seedOnce([was, SHOP]);
      const second = await open([is, SHOP]);
      expect(await second.pending()).to.deep.equal([]);
      await second.seed(groupOf({ offer: [{ id: 1, price: 20 }] }));
    });

    it(`warns of ${title} in a table with another's row`, async () => {
      await seedOnce([was, SHOP], 'INSERT INTO offer VALUES (9, 90)');
      const second = await open([is, SHOP]);
      expect(second.warnings.map(({ cause }) => cause).join()).to.match(
        /^Table offer differs from its entity[^,]*,[^,]*$/,
      );
      expect((await dump(second.dataSource)).offer).to.have.length(3);
    });
  }

  it('keeps our rows if only a default has changed', async () => {
    await seedOnce([offer()]);
    const second = await open([offer({ default: 30 })]);
    expect(await second.pending()).to.deep.equal([]);
    expect((await dump(second.dataSource)).offer).to.have.length(2);
    await second.seed();
  });

  it("creates the query cache's table", async () => {
    await seedOnce([offer()]);
    expect(await dump((await open([offer()], { cache: true })).dataSource)).to.include.keys(
      'query-result-cache',
    );
  });

  if (isOnServer) {
    it('warns of an outdated table when it may only read', async () => {
      await seedOnce([offer()]);
      const { warnings } = await open([offer({ precision: 10, scale: 2 })], {}, 'read');
      expect(warnings[0]?.cause).to.contain('Table offer differs from its entity');
    });

    it('says "Nothing was changed" only if that is so', async () => {
      await seedOnce([offer(), SHOP], 'INSERT INTO shop VALUES (1)');
      expect((await failureOf((await open([offer(), SHOP])).seed())).message).to.contain(
        'Nothing was changed',
      );
      const changed = await open([offer({ scale: 2 }), SHOP], {
        migrations: [AddTag1700000000000],
        migrationsRun: true,
      });
      expect((await failureOf(changed.seed())).message)
        .to.contain(
          'before that, a migration was run; the seeded rows of offer were deleted; tables were synchronized.',
        )
        .and.not.contain('Nothing was changed');
    });

    it('lets several first seeds start at once', async () => {
      await Promise.all([1, 2, 3, 4].map(async () => (await open([offer(), SHOP], { poolSize: 1 })).seed()));
      expect((await dump(await stored())).offer).to.have.length(2);
    });
  }
});
