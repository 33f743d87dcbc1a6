import { expect } from 'chai';
import { describeDatabases } from '../support/databases';
import { libraryApp } from '../support/library-app';
import { exited, succeeded, useProjects, type UserProject } from '../support/project';

describeDatabases('seed', {}, (database) => {
  const create = useProjects();
  let project: UserProject;

  async function query(sql: string) {
    const dataSource = await database.scratch.open({ synchronize: false });
    return dataSource.query<Record<string, unknown>[]>(sql).finally(() => dataSource.destroy());
  }
  const longBooks = () => query('SELECT id FROM book WHERE pages > 500');

  before(() => {
    project = create(libraryApp(database.scratch.options)).link();
  });

  it('solves, proves every group, commits the first and prints its inputs', async () => {
    const { stdout, stderr } = succeeded(await project.cli('seed'));
    expect(stderr)
      .to.contain('3 cases in 2 states (the minimum)')
      .and.contain('Proved 2 groups')
      .and.not.contain('in memory');
    expect(stdout).to.match(/^(Authors|Books)\.\w+: \{/);
    expect(await longBooks()).to.have.length(stdout.includes('Books.long') ? 2 : 0);
  });

  it("reproduces one case's state from the plan as it is", async () => {
    const plan = project.read('seeds/plan.json');
    expect(succeeded(await project.cli('seed', '--case', 'Books.long')).stdout).to.equal('Books.long: {}\n');
    expect(await longBooks()).to.have.length(2);
    succeeded(await project.cli('seed', '--case', 'Books.noneLong'));
    expect(await longBooks()).to.have.length(0);
    const { stdout } = succeeded(await project.cli('seed', '--case', 'Authors.known'));
    const { id } = JSON.parse(stdout.replace('Authors.known: ', '')) as { id: number };
    expect(await query(`SELECT id FROM author WHERE id = ${id}`)).to.have.length(1);
    expect(project.read('seeds/plan.json')).to.equal(plan);
  });

  it('refuses an unknown case or group', async () => {
    expect(exited(2, await project.cli('seed', '--case', 'Books.lng')).stderr).to.contain('"Books.long"?');
    expect(exited(2, await project.cli('seed', '--group', '9')).stderr).to.contain('The groups are: 1, 2.');
  });

  it('leaves the database and the plan as they were on Ctrl-C', async () => {
    // The solver's threads preload it too, and TypeORM 0.3 cannot be preloaded in a thread from NODE_PATH.
    const interrupt = `if (!require('node:worker_threads').isMainThread) return;
      const { DataSource } = require('typeorm');
      const { initialize } = DataSource.prototype;
      DataSource.prototype.initialize = function () {
        this.logger.logQuery = (sql) => /^INSERT INTO \\S*book/.test(sql) && process.kill(process.pid, 'SIGINT');
        return initialize.call(this);
      };`;
    succeeded(await project.cli('seed', '--case', 'Books.noneLong'));
    const state = async () => [await query('SELECT * FROM author'), await query('SELECT * FROM book')];
    const before = [project.read('seeds/plan.json'), await state()];
    project.write({ 'interrupt.cjs': interrupt }).env = { NODE_OPTIONS: '--require ./interrupt.cjs' };
    const run = await project.cli('seed', '--case', 'Books.long', '--seed', '5');
    project.env = {};
    expect([run.code, run.stdout]).to.deep.equal([null, '']);
    expect([project.read('seeds/plan.json'), await state()]).to.deep.equal(before);
  });

  it('deletes rows of others only with --reset', async () => {
    const own = () => query("SELECT id FROM author WHERE name = 'Mine'");
    const plan = project.read('seeds/plan.json');
    await query("INSERT INTO author (name) VALUES ('Mine')");
    expect(exited(2, await project.cli('seed', '--seed', '5')).stderr)
      .to.contain('author')
      .and.contain('--reset');
    expect(await own()).to.have.length(1);
    expect(project.read('seeds/plan.json')).to.equal(plan);
    expect(succeeded(await project.cli('seed', '--group', '2', '--reset')).stderr).to.match(
      /Reset the \S+ database .*scenarios.*: deleted or changed 1 row that seed did not write, in author \(1 row\)\./,
    );
    expect(await own()).to.have.length(0);
  });

  it('commits no state if the plan cannot be written', async function () {
    // The limit would stop a native SQLite driver from writing its journal.
    if (process.platform === 'win32' || database.scratch.options.type.includes('sqlite')) this.skip();
    succeeded(await project.cli('seed', '--case', 'Books.noneLong'));
    const state = async () => [await query('SELECT * FROM author'), await query('SELECT * FROM book')];
    const before = await state();
    const { stderr } = exited(
      2,
      await project.cliWithFileLimit(1, 'seed', '--case', 'Books.long', '--seed', '5'),
    );
    expect(stderr).to.contain('Cannot write the plan: file too large');
    expect(await state()).to.deep.equal(before);
  });

  it('warns of a table that it will not synchronize, since it holds rows of others', async () => {
    await query("INSERT INTO author (name) VALUES ('Mine')");
    const entity = 'src/author.entity.ts';
    project.write({ [entity]: project.read(entity).replace('length: 60', 'length: 30') });
    expect(exited(2, await project.cli('seed')).stderr).to.contain('Table author differs from its entity');
    expect(await query("SELECT id FROM author WHERE name = 'Mine'")).to.have.length(1);
  });
});

describe('seed on a database in memory', () => {
  const create = useProjects();

  it('warns that the state does not last', async () => {
    const project = create(libraryApp({ type: 'sqljs' })).link();
    expect(succeeded(await project.cli('seed')).stderr).to.contain('warning: The database is in memory');
  });
});
