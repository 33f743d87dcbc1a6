import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { expect } from 'chai';
import { BOOK_TABLES, bookModel, books } from '../support/book-model';
import { libraryApp, SQLITE } from '../support/library-app';
import { CHECKOUT, exited, succeeded, useProjects, type UserProject } from '../support/project';

const TERMINAL = `for (const stream of [process.stdout, process.stderr])
  Object.assign(stream, { isTTY: true, columns: 80, hasColors: () => true });`;

function onTerminal(project: UserProject) {
  project.write({ 'terminal.cjs': TERMINAL }).env = { NODE_OPTIONS: '--require ./terminal.cjs' };
  return project;
}

describe('a reader that closes the pipes early', () => {
  const create = useProjects();

  it('does not keep the command from finishing', async () => {
    const project = create({ 'model.json': bookModel() });
    const command = [join(CHECKOUT, 'dist/src/cli/main.js'), 'solve', 'model.json'];
    const child = spawn(process.execPath, command, { cwd: project.root });
    child.stdout.destroy();
    child.stderr.destroy();
    expect(await once(child, 'exit')).to.deep.equal([0, null]);
    expect(project.has('seeds/plan.json')).to.equal(true);
  });
});

describe("control characters in users' text", () => {
  const create = useProjects();
  const NAME = 'a\u001B[31mred\u001B[39m\u0007\u009B\u202E\rb\nc';
  const SHOWN = String.raw`a\u001b[31mred\u001b[39m\u0007\u009b\u202e\u000db\u000ac`;
  const UNSAFE = /(?!\n)[\p{Cc}\u202E]/u;
  const named = () => create({ 'model.json': bookModel([books(NAME, 'pages > 1', '= 1')]) });

  it('are escaped in results and in messages', async () => {
    const project = named();
    expect(succeeded(await project.cli('list', 'model.json')).stdout).to.contain(`  ${SHOWN}  model.json`);
    const runs = [
      succeeded(await project.cli('explain', NAME, 'model.json')),
      exited(2, await project.cli('explain', `${NAME}?`, 'model.json')),
      exited(2, await project.cli('solve', `${NAME}.json`)),
      exited(2, await project.cli('solve', `--${NAME}`)),
      succeeded(await project.write({ 'model.json': bookModel() }).cli('solve', 'model.json')),
    ];
    for (const { stdout, stderr } of runs) {
      expect(stdout + stderr)
        .to.contain('red')
        .and.not.match(UNSAFE);
    }
  });

  it('are escaped on a terminal, beside our own colours', async () => {
    const { stdout } = succeeded(await onTerminal(named()).cli('list', 'model.json'));
    expect(stdout).to.contain(SHOWN).and.contain('\u001B[1mGroup 1').and.not.contain('\u001B[31m');
  });

  it('keep their meaning in JSON, which is exact in a pipe', async () => {
    const columns = { ...BOOK_TABLES.book.columns, title: { type: 'enum', values: ['a\u009B'] } };
    const project = create({
      'model.json': bookModel([books('one', 'pages > 1', '= 1')], { book: { columns } }),
    });
    const piped = succeeded(await project.cli('export', 'model.json', '--json')).stdout;
    const shown = succeeded(await onTerminal(project).cli('export', 'model.json', '--json')).stdout;
    expect(piped).to.contain('a\u009B');
    expect(shown).not.to.match(UNSAFE);
    expect(JSON.parse(shown)).to.deep.equal(JSON.parse(piped));
  });
});

describe('a project that logs', () => {
  const create = useProjects();
  let project: UserProject;

  before(() => {
    project = create(libraryApp({ ...SQLITE, logging: true })).link();
    project.edit('ormconfig.ts', 'const options', "console.log('one'); process.stdout.write('two\\n');\n$&");
  });

  it("has TypeORM's log hidden, and its own lines kept out of the results", async () => {
    const { stdout, stderr } = succeeded(await project.cli('export', '--json'));
    expect(JSON.parse(stdout)).to.include({ id: 1 });
    expect(stderr).to.contain('one\ntwo\n').and.not.contain('query:');
  });

  it("shows TypeORM's log with --debug, on stderr", async () => {
    const { stdout, stderr } = succeeded(await project.cli('export', '--debug'));
    expect(stdout)
      .to.match(/^-- Group 1/)
      .and.not.contain('query:');
    expect(stderr).to.contain('query:');
  });

  it('is quiet with a logger of its own, in a module that connects as it loads', async () => {
    const logger = "logger: new Proxy({}, { get: () => (text: unknown) => console.log('logged', text) }),";
    project
      .edit('ormconfig.ts', 'entities:', `${logger} $&`)
      .edit('ormconfig.ts', 'Options);', 'Options).initialize();');
    const { stderr } = succeeded(await project.cli('seed'));
    expect(stderr).to.contain('Proved').and.not.contain('logged');
  });
});
