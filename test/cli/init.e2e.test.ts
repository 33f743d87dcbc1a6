import { readdirSync, rmSync } from 'node:fs';
import { expect } from 'chai';
import { dataSourceFile, ENTITIES, TSCONFIG } from '../support/library-app';
import { exited, succeeded, useProjects } from '../support/project';

const CONFIG = 'typeorm-scenarios.config.cjs';

const app = (manifest: object) => ({
  'package.json': manifest,
  'tsconfig.json': TSCONFIG,
  'database.ts': dataSourceFile().replace('export default', 'export const db ='),
  ...ENTITIES,
});

const nestApp = (options: string) => ({
  'package.json': {
    scripts: { test: 'jest' },
    dependencies: { '@nestjs/core': '*', 'sql.js': '*' },
    jest: { rootDir: 'src', testRegex: '.*\\.spec\\.ts$' },
  },
  'tsconfig.json': TSCONFIG,
  'src/app.module.ts': `export const imports = [TypeOrmModule.forRoot(${options})];`,
  ...ENTITIES,
});

// test/package runs what init writes under mocha and Jest, in projects that really install them.
describe('init', () => {
  const create = useProjects();

  for (const type of ['commonjs', 'module']) {
    it(`writes a test that passes with the command that it prints (${type})`, async () => {
      const project = create(app({ type })).link();
      const { stderr } = succeeded(await project.cli('init'));
      expect(project.read('seeds/author.scenario.ts')).to.contain('db.some(Author');
      const [, command = ''] = /^ {2}node (.*)$/m.exec(stderr) ?? [];
      project.env = { CI: 'true' };
      expect(succeeded(await project.node(...command.split(' '))).stdout).to.match(/pass 1\b/);
    });
  }

  it('adds its script in the layout of package.json', async () => {
    const project = create({
      ...app({}),
      'package.json': '{\r\n\t"scripts": {\r\n\t\t"test": "mocha"\r\n\t}\r\n}\r\n',
    });
    succeeded(await project.link().cli('init'));
    expect(project.read('package.json')).to.equal(
      '{\r\n\t"scripts": {\r\n\t\t"test": "mocha",\r\n\t\t"seed:scenarios": "typeorm-scenarios seed"\r\n\t}\r\n}\r\n',
    );
    expect(project.read('test/author.scenario.test.ts')).to.contain('typeorm-scenarios/mocha');
  });

  it('gives mocha settings that load TypeScript, unless the project has tests already', async () => {
    const project = create(app({})).link();
    succeeded(await project.cli('init', '--runner', 'mocha'));
    expect(JSON.parse(project.read('.mocharc.json')).require).to.deep.equal(['typeorm-scenarios/register']);

    for (const path of ['.mocharc.json', 'seeds']) rmSync(project.path(path), { recursive: true });
    succeeded(await project.cli('init', '--runner', 'mocha'));
    expect(project.has('.mocharc.json')).to.equal(false);
  });

  it('overwrites nothing', async () => {
    const own = {
      'package.json': '{ "scripts": { "seed:scenarios": "mine" } }',
      [CONFIG]: "module.exports = { dataSource: 'database.ts', scenarios: 'cases/*.scenario.ts' };",
      'test/author.scenario.test.ts': '// mine',
    };
    const project = create({ ...app({}), ...own }).link();
    succeeded(await project.cli('init'));
    project.edit('cases/author.scenario.ts', 'exists', 'mine');
    expect(succeeded(await project.cli('init')).stderr).to.contain('has scenarios already');
    expect(project.read('cases/author.scenario.ts')).to.contain('mine(');
    for (const [file, text] of Object.entries(own)) expect(project.read(file)).to.equal(text);
  });

  it("copies a Nest module's options into a data source, outside what Nest builds", async () => {
    const options =
      "{ type: 'sqljs', location: process.env.FILE ?? 'own.db', autoLoadEntities: true, synchronize: true }";
    const project = create({ ...nestApp(options), '.env': '', 'node_modules/dotenv/config.js': '' }).link();
    expect(succeeded(await project.cli('init')).stderr).to.contain('npm test -- src/author.scenario.spec.ts');
    expect(project.read('test/seeds/data-source.ts'))
      .to.contain("location: process.env.FILE ?? 'own.db',")
      .and.contain("import 'dotenv/config';")
      .and.contain('entities: [Author, Book]')
      .and.not.contain('autoLoadEntities');
    expect(project.has('test/seeds/plan.json')).to.equal(true);
  });

  it("lists the source's entities in a data source of its own, if the project's names their build", async () => {
    const database = dataSourceFile()
      .replace('[Author, Book]', "['dist/**/*.entity.js']")
      .replace('export default ', 'export default process.env.NO_DATABASE\n  ? undefined!\n  : ');
    const project = create({ ...app({}), 'database.ts': database }).link();
    succeeded(await project.cli('init'));
    expect(project.read('seeds/data-source.ts')).to.contain('...base.options,\n  entities: [Author, Book]');
    expect(project.read('seeds/plan.json')).to.contain('AuthorScenario.exists');
  });

  it('uses the installed driver when those options cannot be copied', async () => {
    const project = create(nestApp("{ type: 'sqljs', location: settings.file }")).link();
    succeeded(await project.cli('init'));
    expect(project.read('test/seeds/data-source.ts')).to.contain("location: 'test.sqlite'");
  });

  it('writes nothing if it finds no entity', async () => {
    const project = create({ 'package.json': {} }).link();
    expect(exited(2, await project.cli('init')).stderr).to.contain('Found no entity');
    expect(readdirSync(project.root)).to.have.members(['node_modules', 'package.json']);
  });
});
