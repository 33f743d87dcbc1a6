import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { DataSource } from 'typeorm';
import { FEW_DECLARATIONS } from '../support/library-app';
import { exited, REGISTER, succeeded, useProjects, type UserProject } from '../support/project';

/** The first release's example, its plan, and a dump of the database that it seeded. Never change them. */
const FROZEN = join(__dirname, 'plans/first-release/example');
const FILES = Object.fromEntries(
  readdirSync(FROZEN, { recursive: true, encoding: 'utf8' })
    .filter((file) => file.endsWith('.txt'))
    .map((file) => [file.slice(0, -'.txt'.length), readFileSync(join(FROZEN, file), 'utf8')]),
);
const PLAN = readFileSync(join(FROZEN, 'seeds/plan.json.txt'), 'utf8');
const TSCONFIG = {
  compilerOptions: {
    target: 'es2023',
    module: 'commonjs',
    strict: true,
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    ...FEW_DECLARATIONS,
    useDefineForClassFields: false,
  },
};
const NOTES = [
  'CREATE TABLE note (id integer PRIMARY KEY, body text)',
  "INSERT INTO note VALUES (1, 'Mine')",
];

async function withShop<Result>(project: UserProject, work: (shop: DataSource) => Promise<Result>) {
  const shop = new DataSource({ type: 'sqljs', location: project.path('shop.sqlite') });
  await shop.initialize();
  return work(shop).finally(() => shop.destroy());
}

/** Every table's rows, by the table's name. */
function contentOf(project: UserProject) {
  return withShop(project, async (shop) => {
    const content: Record<string, unknown[]> = {};
    const tables = await shop.query<{ name: string }[]>(
      "SELECT name FROM sqlite_master WHERE type = 'table'",
    );
    for (const { name } of tables) content[name] = await shop.query(`SELECT * FROM "${name}"`);
    return content;
  });
}

describe("the first release's example", () => {
  const create = useProjects();

  /** The project as the first release left it, after a user ran these statements on its database. */
  async function upgraded(...statements: string[]) {
    const project = create({ ...FILES, 'tsconfig.json': TSCONFIG, 'package.json': {} }).link('chai');
    const dump = project.read('shop.sql').trim().split('\n');
    await withShop(project, async (shop) => {
      await shop.query('PRAGMA foreign_keys = OFF');
      for (const statement of [...dump, ...statements]) await shop.query(statement);
      await shop.sqljsManager.saveDatabase();
    });
    return project;
  }

  it('has a plan that is up to date', async () => {
    const project = await upgraded();
    expect(succeeded(await project.cli('solve', '--check')).stderr).to.contain('is up to date');
    expect(project.read('seeds/plan.json')).to.equal(PLAN);
  });

  it('passes its tests in CI, where no plan may be solved', async () => {
    const project = await upgraded();
    project.env = { CI: 'true' };
    const { stdout } = succeeded(
      await project.mocha('--require', REGISTER, '--timeout=120000', 'seeds/tests/*.test.ts'),
    );
    expect(stdout).to.contain('41 passing');
    expect(project.read('seeds/plan.json')).to.equal(PLAN);
  });

  it('has the rows in its ledger replaced by seed, and keeps the others', async () => {
    const project = await upgraded(...NOTES);
    expect((await contentOf(project)).employee).to.have.length(6);
    const { stderr } = succeeded(await project.cli('seed', '--group', '3'));
    expect(stderr).to.contain('seeded group 3');

    const { groups } = JSON.parse(PLAN) as { groups: { rows: Record<string, unknown[]> }[] };
    const content = await contentOf(project);
    for (const table of ['coupon', 'customer', 'employee', 'orders', 'product'])
      expect(content[table], table).to.have.length(groups[2]?.rows[table]?.length ?? 0);
    expect(content.note).to.deep.equal([{ id: 1, body: 'Mine' }]);
    expect(project.read('seeds/plan.json')).to.equal(PLAN);
  });

  it('is not seeded over rows that a user has added or edited since', async () => {
    const project = await upgraded(
      "INSERT INTO employee VALUES (7, 'Mine', 30, 1, 200)",
      'UPDATE orders SET totalCents = 1 WHERE id = 8',
    );
    const before = await contentOf(project);
    expect(exited(2, await project.cli('seed', '--group', '3')).stderr)
      .to.contain('employee (1 row)')
      .and.contain('orders (1 row)')
      .and.not.contain('coupon');
    expect(await contentOf(project)).to.deep.equal(before);
  });
});
