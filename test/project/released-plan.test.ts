import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'chai';
import { FEW_DECLARATIONS } from '../support/library-app';
import { exited, succeeded, useProjects } from '../support/project';

/** A project, and the plans that the first release wrote for it. Never change them. */
const FROZEN = join(__dirname, 'plans/first-release');
const FILES = [
  'ormconfig.ts',
  'right.scenario.ts',
  'right.json',
  'wrong.scenario.ts',
  'wrong.json',
  'keys.scenario.ts',
  'keys.json',
];
const stored = (name: string) => readFileSync(join(FROZEN, `${name}.txt`), 'utf8');
const TSCONFIG = {
  compilerOptions: {
    target: 'es2022',
    module: 'commonjs',
    experimentalDecorators: true,
    emitDecoratorMetadata: true,
    ...FEW_DECLARATIONS,
    useDefineForClassFields: false,
  },
};

describe('a project whose plan the first release wrote', () => {
  const create = useProjects();
  const frozen = () => {
    const files = FILES.map((name) => [name, stored(name)]);
    return create({ ...Object.fromEntries(files), 'tsconfig.json': TSCONFIG, 'package.json': {} }).link();
  };
  const RIGHT = ['right.scenario.ts', '--plan', 'right.json'];

  it('is up to date and loads, though bytes, validators and inputs are read in other ways now', async () => {
    const project = frozen();
    const plan = project.read('right.json');
    expect(succeeded(await project.cli('solve', ...RIGHT, '--check')).stderr).to.contain('is up to date');
    expect(succeeded(await project.cli('seed', ...RIGHT)).stderr).to.contain('Proved 1 group');
    expect(project.read('right.json')).to.equal(plan);
  });

  it('is up to date with any text for a hashed input, unless that is a stored hash', async () => {
    const project = frozen().write({ 'ormconfig.ts': stored('keys.ormconfig.ts') });
    const KEYS = ['keys.scenario.ts', '--plan', 'keys.json'];
    succeeded(await project.cli('solve', ...KEYS, '--check'));
    expect(succeeded(await project.cli('seed', ...KEYS)).stdout).to.equal(
      'Keys.unknown: {"token":"73266035"}\n',
    );
    project.edit('keys.json', /"token":"[\da-f]{64}"/, '"token":"73266035"');
    expect(exited(1, await project.cli('solve', ...KEYS, '--check')).stderr).to.contain(
      'hash of a known value',
    );
  });

  it('is out of date once a dead path is edited', async () => {
    const project = frozen().edit('right.scenario.ts', 'LessThan(10)', 'LessThan(9)');
    const { stderr } = exited(1, await project.cli('solve', ...RIGHT, '--check'));
    expect(stderr).to.contain('"Login.byHandle/child" has changed');
  });

  it('is out of date if a path that it calls dead is possible', async () => {
    const run = await frozen().cli('solve', 'wrong.scenario.ts', '--plan', 'wrong.json', '--check');
    expect(exited(1, run).stderr).to.contain(
      'is out of date: "Scores.any/Member found" was called infeasible',
    );
  });
});
