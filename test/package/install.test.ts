import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { createScratch, DIALECTS, type Scratch } from '../support/databases';
import { dataSourceFile, ENTITIES, SCENARIOS, TSCONFIG } from '../support/library-app';
import { CHECKOUT, runIn, succeeded, useProjects, type UserProject } from '../support/project';

const TYPEORM = [
  'typeorm@1',
  'reflect-metadata@0.2',
  'class-validator@0.15',
  'sql.js@1',
  'pg@8',
  '@types/node@20',
];

/** Compiles only if the package's types are real: with `any` for them, the expected error is missing. */
const TYPE_TEST = `import type { Given, Path } from 'typeorm-scenarios';
import type { Authors } from '../seeds/authors.scenario.js';
import { Book } from './book.entity.js';

export const name = ({ rows }: Given<Authors, 'known'>): string => rows.author.name;
// @ts-expect-error A book has no such column.
export const mistyped = ({ db }: Path) => db.one(Book, { page: 1 });
`;

describe('the installed package', () => {
  const create = useProjects();
  const sources = { tarball: '', git: '' };
  let server: Scratch;

  before(async () => {
    server = await createScratch(DIALECTS.includes('postgres') ? 'postgres' : 'sqlite');
    const { root } = create();
    succeeded(await runIn(CHECKOUT, {}, 'npm', ['pack', '--pack-destination', root]));
    sources.tarball = join(root, readdirSync(root)[0] ?? '');
    // This installs the last commit, which is built as it is installed.
    sources.git = `git+${pathToFileURL(CHECKOUT).href}`;
  });

  after(() => server.drop());

  async function install(project: UserProject, ...packages: string[]) {
    succeeded(
      await project.run('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages),
    );
  }

  /** Runs init, and then the test with the command that init prints. */
  async function runFirstTest(project: UserProject) {
    const { stderr } = succeeded(await project.run('npx', 'typeorm-scenarios', 'init'));
    const [program = '', ...args] = /Run the first test:\n +(.*)/.exec(stderr)?.[1]?.split(' ') ?? [];
    const run = succeeded(await project.run(program, ...args));
    return run.stdout + run.stderr;
  }

  const setups = [
    {
      source: 'tarball',
      type: 'commonjs',
      typescript: 5,
      options: { module: 'commonjs', moduleResolution: 'node' },
    },
    { source: 'tarball', type: 'module', typescript: 6, options: {} },
    { source: 'git', type: 'commonjs', typescript: 6, options: {} },
    { source: 'git', type: 'module', typescript: 5, options: {} },
  ] as const;

  for (const { source, type, typescript, options } of setups) {
    it(`tests, seeds and has types: from ${source}, in a ${type} project on TypeScript ${typescript}`, async () => {
      const project = create({
        'package.json': { name: 'app', type },
        'tsconfig.json': { compilerOptions: { ...TSCONFIG.compilerOptions, ...options } },
        'ormconfig.ts': dataSourceFile(),
        ...ENTITIES,
      });
      await install(project, sources[source], ...TYPEORM, `typescript@${typescript}`, 'mocha@11');
      expect(await runFirstTest(project)).to.contain('1 passing');

      project.write({ ...SCENARIOS, 'src/types.ts': TYPE_TEST });
      const { stderr } = succeeded(await project.run('npm', 'run', 'seed:scenarios'));
      expect(stderr).to.contain('4 cases in 2 states (the minimum)');
      expect(project.has('library.sqlite')).to.equal(true);
      succeeded(await project.run('npx', 'tsc', '--noEmit'));
    });
  }

  it('passes a first test in a NestJS project with Jest and no data source file', async () => {
    const project = create({
      'package.json': {
        name: 'app',
        scripts: { test: 'jest' },
        jest: { rootDir: 'src', testRegex: '.*\\.spec\\.ts$', transform: { '^.+\\.(t|j)s$': 'ts-jest' } },
      },
      'tsconfig.json': {
        compilerOptions: { ...TSCONFIG.compilerOptions, isolatedModules: true, types: ['node', 'jest'] },
      },
      'src/app.module.ts': `import { Module } from '@nestjs/common';
        import { TypeOrmModule } from '@nestjs/typeorm';
        const database = TypeOrmModule.forRoot({ ...${JSON.stringify(server.options)}, synchronize: true });
        @Module({ imports: [database] })
        export class AppModule {}`,
      'src/author.entity.ts': ENTITIES['src/author.entity.ts'],
    });
    const nest = ['@nestjs/common@11', '@nestjs/core@11', '@nestjs/typeorm@11'];
    await install(
      project,
      sources.tarball,
      ...TYPEORM,
      ...nest,
      'typescript@5',
      'jest@30',
      'ts-jest@29',
      '@types/jest@30',
    );
    expect(await runFirstTest(project)).to.match(/Tests: +1 passed/);
    succeeded(await project.run('npx', 'tsc', '--noEmit'));
  });
});
