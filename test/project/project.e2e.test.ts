import { readFileSync } from 'node:fs';
import { expect } from 'chai';
import { bookModel } from '../support/book-model';
import { dataSourceFile, libraryApp, SCENARIOS, SQLITE, TSCONFIG } from '../support/library-app';
import { exited, succeeded, useProjects } from '../support/project';

const PLAN = 'seeds/plan.json';

describe('a project', () => {
  const create = useProjects();
  let plan: string;

  before(async () => {
    const project = create(libraryApp()).link();
    succeeded(await project.cli('solve'));
    expect(project.has('library.sqlite')).to.equal(false);
    plan = project.read(PLAN);
  });

  const solved = (changes = {}) => create({ ...libraryApp(), [PLAN]: plan, ...changes }).link();
  const exporting = (form: string) => dataSourceFile().replace(/export default (.*);/, form);

  const layouts = {
    'ES modules and a promise under any name': {
      'package.json': { type: 'module' },
      'ormconfig.ts': exporting('await 0;\nexport const db = Promise.resolve($1);'),
    },
    'ES modules and entity globs': {
      'package.json': { type: 'module' },
      'ormconfig.ts': dataSourceFile().replace('[Author, Book]', "['src/*.entity.ts']"),
    },
    'a JavaScript data source that logs, with entity globs': {
      'typeorm-scenarios.config.json': { dataSource: 'db.js' },
      'db.js': `console.log('connecting');
        setInterval(() => {}, 1000);
        const entities = [__dirname + '/src/**/*.entity{.ts,.js}'];
        module.exports = new (require('typeorm').DataSource)({ type: 'sqljs', entities, synchronize: true });`,
    },
    'tsconfig paths, and one data source under two names': {
      'tsconfig.json': { compilerOptions: { ...TSCONFIG.compilerOptions, paths: { '~/*': ['./src/*'] } } },
      'ormconfig.ts': exporting('export const db = $1;\nexport default db;').replaceAll('./src/', '~/'),
    },
    'files saved with a byte order mark, CRLF and more lines': Object.fromEntries(
      Object.entries(SCENARIOS).map(([file, text]) => [file, `\uFEFF\r\n${text.replaceAll('\n', '\r\n')}`]),
    ),
  };
  for (const [layout, files] of Object.entries(layouts)) {
    it(`gives the same plan with ${layout}`, async () => {
      const project = solved(files);
      expect(succeeded(await project.cli('solve', '--fresh')).stdout).to.equal('');
      expect(project.read(PLAN)).to.equal(plan);
    });
  }

  it('loads neither the compiler nor the solver a second time', async () => {
    const project = solved();
    expect(await project.modulesLoadedBy('seed')).to.contain('lib/typescript.js');
    expect(await project.modulesLoadedBy('seed')).not.to.match(/lib\/typescript\.js|src\/(plan|minizinc)\//);
  });

  it('notices a changed entity', async () => {
    const project = solved().edit('src/author.entity.ts', 'length: 60', 'length: 61');
    expect(exited(1, await project.cli('solve', '--check')).stderr).to.contain('the schema has changed');
  });

  it("uses the config's generators, and notices when one changes", async () => {
    const config = "module.exports = { columns: { 'Author.name': { generate: () => 'Ann' } } };";
    const project = solved({ 'typeorm-scenarios.config.cjs': config });
    succeeded(await project.cli('solve'));
    expect(project.read(PLAN)).to.contain('"Ann"');
    succeeded(await project.edit('typeorm-scenarios.config.cjs', 'Ann', 'Bea').cli('solve'));
    expect(project.read(PLAN)).to.contain('"Bea"').and.not.contain('"Ann"');
  });

  it('reports the mistakes of every module, on their true lines', async () => {
    const project = solved({
      'ormconfig.ts': 'export const options = {};',
      'seeds/a.scenario.ts': 'type A = 1;\n\nthrow new Error("Broken");',
      'seeds/b.scenario.ts': 'export const b = 1;',
    });
    expect(exited(2, await project.cli('solve')).stderr)
      .to.contain('ormconfig.ts: It exports no DataSource.')
      .and.contain('seeds/a.scenario.ts:3: Cannot load this module: Broken')
      .and.contain('seeds/b.scenario.ts: It exports no scenario.');
  });

  it('does not let a module that connects by itself drop the schema', async () => {
    const project = solved();
    succeeded(await project.cli('seed', '--case', 'Books.long'));
    const before = readFileSync(project.path('library.sqlite'));
    const dropping = dataSourceFile({ ...SQLITE, dropSchema: true, autoSave: true });
    for (const form of ['export default $1.initialize();', 'export const db = $1;\nvoid db.initialize();']) {
      project.write({ 'ormconfig.ts': dropping.replace(/export default (.*);/, form) });
      succeeded(await project.cli('solve', '--check'));
      expect(readFileSync(project.path('library.sqlite')).equals(before)).to.equal(true);
    }
  });

  it('fails if an exported promise never settles', async () => {
    const project = solved({ 'ormconfig.ts': 'export default new Promise(() => {});' });
    expect(exited(1, await project.cli('solve')).stderr).to.contain('never settles');
  });

  describe('given only some of its files', () => {
    const BOOKS = 'seeds/books.scenario.ts';

    it('solves the whole plan', async () => {
      const project = solved().edit(BOOKS, '}, 2)', '}, 3)');
      expect(succeeded(await project.cli('solve', BOOKS)).stderr).to.contain('"Books.long" has changed');
      expect(project.read(PLAN)).to.contain('Authors.known').and.not.equal(plan);
    });

    it('seeds them and leaves the plan as it is', async () => {
      const project = solved();
      expect(succeeded(await project.cli('seed', BOOKS)).stderr).not.to.contain('out of date');
      const { stderr } = succeeded(await project.edit(BOOKS, '}, 2)', '}, 3)').cli('seed', BOOKS));
      expect(stderr).to.contain('holds other cases too');
      expect(project.read(PLAN)).to.equal(plan);
    });

    it("refuses to replace the plan with another file's", async () => {
      const project = solved({ 'model.json': bookModel() });
      expect(exited(2, await project.cli('solve', 'model.json')).stderr).to.contain('would lose them');
      expect(project.read(PLAN)).to.equal(plan);
    });
  });
});
