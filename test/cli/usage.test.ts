import { expect } from 'chai';
import { bookModel, books } from '../support/book-model';
import { exited, succeeded, useProjects } from '../support/project';

describe('the command line', () => {
  const create = useProjects();

  const mistakes: [string[], string][] = [
    [[], 'Usage: typeorm-scenarios'],
    [['slove'], 'Did you mean solve?'],
    [['solve'], 'No scenario or model file matches seeds/**/*.scenario.ts'],
    [['solve', 'modle.json'], 'Did you mean "model.json"?'],
    [['solve', 'model.json', '--strategy', 'best'], 'shared, halving, per-case'],
    [['solve', 'model.json', '--jobs', '0'], 'Give a whole number, 1 or more.'],
    [['solve', 'model.json', '--time-limit', 'soon'], 'Give a number of seconds'],
    [['solve', 'model.json', '--locale', 'xx'], 'There is no locale "xx"'],
    [['solve', 'model.json', '--check', '--json'], 'cannot be used with'],
    [['solve', 'model.json', '--config', 'none.js'], 'There is no such config file.'],
    [['solve', 'model.json', '--plan', '.'], 'is a folder'],
    [['seed', 'model.json'], 'ormconfig.ts: There is no such data source file.'],
    [['seed', '--case', 'a', '--group', '1'], 'cannot be used with'],
  ];
  for (const [args, message] of mistakes) {
    it(`exits 2 for: ${args.join(' ')}`, async () => {
      const { stdout, stderr } = exited(2, await create({ 'model.json': bookModel() }).cli(...args));
      expect(stderr).to.contain(message);
      expect(stderr).not.to.match(/^\s+at /m);
      expect(stdout).to.equal('');
    });
  }

  it('reports every mistake at once, with a stack trace only if asked', async () => {
    const project = create({
      'model.json': bookModel([books('a', 'page > 1', '= 1'), books('b', 'dew IS NULL', '= 1')]),
    });
    const { stderr } = exited(2, await project.cli('solve', 'model.json', '--debug'));
    expect(stderr.match(/^error: model\.json:\d+/gm)).to.have.length(2);
    expect(stderr).to.match(/^\s+at /m);
  });

  it('shows colour and progress on a terminal', async () => {
    const terminal = 'Object.assign(process.stderr, { isTTY: true, columns: 80, hasColors: () => true });';
    const project = create({ 'model.json': bookModel(), 'terminal.cjs': terminal });
    project.env = { NODE_OPTIONS: '--require ./terminal.cjs' };
    const { stderr } = succeeded(await project.cli('solve', 'model.json'));
    expect(stderr)
      .to.match(/\[-{30}\] 0\/\d+/)
      .and.contain('\u001B[1m');
  });

  it('prints its version and help', async () => {
    expect(succeeded(await create().cli('--version')).stdout).to.match(/^\d+\.\d+\.\d+\n$/);
    expect(succeeded(await create().cli('seed', '--help')).stdout).to.contain('--reset');
  });

  it('lists groups and cases with their places', async () => {
    const { stdout } = succeeded(await create({ 'model.json': bookModel() }).cli('list', 'model.json'));
    expect(stdout.match(/^Group \d: \d cases?, \d rows?$/gm)).to.have.length(2);
    expect(stdout).to.match(/^ {2}noneLong {2}model\.json:\d+/m);
  });
});
