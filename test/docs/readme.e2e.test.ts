import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'chai';
import { filesIn, page } from '../support/docs';
import { TSCONFIG } from '../support/library-app';
import { CHECKOUT, succeeded, useProjects, type UserProject } from '../support/project';

/** What the examples take for granted. */
const BANK = {
  'package.json': {},
  'tsconfig.json': {
    compilerOptions: { ...TSCONFIG.compilerOptions, types: ['node'], checkJs: true, noEmit: true },
    include: ['**/*.ts', '*.config.cjs'],
  },
  'ormconfig.ts': `import { DataSource } from 'typeorm';
    import { Account, Payment } from './src/entities';
    const entities = [Account, Payment];
    export default new DataSource({ type: 'sqljs', location: 'bank.sqlite', entities, synchronize: true });`,
  'src/entities.ts': `import { Column, Entity, ManyToOne, PrimaryGeneratedColumn } from 'typeorm';
    @Entity() export class Account {
      @PrimaryGeneratedColumn() id!: number;
      @Column() holder!: string;
      @Column() balance!: number;
      @Column() closed!: boolean;
    }
    @Entity() export class Payment {
      @PrimaryGeneratedColumn() id!: number;
      @ManyToOne(() => Account) account!: Account;
    }`,
  'src/bank.ts': `import dataSource from '../ormconfig';
    import { Account } from './entities';
    export async function withdraw(id: number, amount: number) {
      const { balance } = await dataSource.manager.findOneByOrFail(Account, { id, closed: false });
      return { refused: balance < amount, balance };
    }`,
};

describe('the examples in the README and in docs/cli.md', () => {
  const create = useProjects();
  let project: UserProject;

  before(() => {
    project = create({ ...BANK, ...filesIn('README.md'), ...filesIn('docs/cli.md') }).link();
  });

  it('have the right types', async () => {
    succeeded(await project.node(require.resolve('typescript/bin/tsc')));
  });

  it('pass their test, which solves the plan', async () => {
    const mocha = [
      require.resolve('mocha/bin/mocha.js'),
      '--require',
      join(CHECKOUT, 'dist/src/register.js'),
    ];
    expect(succeeded(await project.node(...mocha, 'test/*.test.ts')).stdout).to.contain('2 passing');
    expect(project.has('seeds/plan.json')).to.equal(true);
  });

  it('run their commands', async () => {
    const commands = [...page('docs/cli.md').matchAll(/^npx typeorm-scenarios (.*)$/gm)];
    expect(commands).not.to.have.length(0);
    for (const [, command = ''] of commands) succeeded(await project.cli(...command.split(' ')));
  });

  it('solve and seed from code', async () => {
    const { stdout } = succeeded(
      await project.node('--require', 'typeorm-scenarios/register', 'seed-demo.ts'),
    );
    expect(stdout).to.match(/^1 state, 0 unsolved\nWithdrawInput \{ amount: \d+, accountId: \d+ \}/);
  });
});

describe('the docs', () => {
  const create = useProjects();
  const pages = readdirSync(join(CHECKOUT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`);

  it('link only to files that exist', () => {
    const targets = ['README.md', ...pages].flatMap((name) =>
      Array.from(page(name).matchAll(/\]\(([\w./-]+)(#[\w-]+)?\)/g), ([, link = '']) =>
        join(dirname(name), link),
      ),
    );
    expect(targets.filter((target) => !existsSync(join(CHECKOUT, target)))).to.deep.equal([]);
  });

  it('are all listed in the README', () => {
    expect(pages.filter((name) => !page('README.md').includes(`(${name})`))).to.deep.equal([]);
  });

  it('name every option of every command', async () => {
    const project = create();
    const help = async (...args: string[]) => succeeded(await project.cli(...args, '--help')).stdout;
    const commands = (await help()).match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
    const options =
      (await Promise.all(commands.map((command) => help(command)))).join().match(/--[a-z-]+/g) ?? [];
    expect(options).to.include('--reset');
    expect([...new Set(options)].filter((option) => !page('docs/cli.md').includes(option))).to.deep.equal([]);
  });
});
