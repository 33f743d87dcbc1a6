import { readdirSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { createScratch, DIALECTS, type Scratch } from '../support/databases';
import { filesIn } from '../support/docs';
import { dataSourceFile, ENTITIES, SCENARIOS, TSCONFIG } from '../support/library-app';
import { CHECKOUT, runIn, succeeded, useProjects, type UserProject } from '../support/project';

const USUAL_OPTIONS = { ...TSCONFIG.compilerOptions, lib: undefined, types: ['node'] };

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
    // This packs dist/ as it was last built.
    succeeded(await runIn(CHECKOUT, {}, 'npm', ['pack', '--ignore-scripts', '--pack-destination', root]));
    sources.tarball = join(root, readdirSync(root)[0] ?? '');
    // This installs the last commit, which is built as it is installed.
    sources.git = `git+${pathToFileURL(CHECKOUT).href}`;
  });

  after(() => server.drop());

  // Installing takes most of the time, so each project starts from the packages of the one before.
  let previous: UserProject | undefined;
  function takePackages(project: UserProject) {
    if (previous) renameSync(previous.path('node_modules'), project.path('node_modules'));
    previous = project;
  }

  async function install(project: UserProject, ...packages: string[]) {
    takePackages(project);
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
    { source: 'git', typescript: 6, commonjs: {} },
    { source: 'tarball', typescript: 5, commonjs: { module: 'commonjs', moduleResolution: 'node' } },
  ] as const;

  for (const { source, typescript, commonjs } of setups) {
    describe(`from ${source}, on TypeScript ${typescript}`, () => {
      let holder: UserProject;
      before(() => {
        [holder, previous] = [create({ 'package.json': { name: 'app' } }), undefined];
        return install(holder, sources[source], ...TYPEORM, `typescript@${typescript}`, 'mocha@11');
      });

      for (const [type, options] of Object.entries({ commonjs, module: {} })) {
        it(`tests, seeds and has types in a ${type} project`, async () => {
          const project = create({
            'package.json': { ...JSON.parse(holder.read('package.json')), type, scripts: {} },
            'tsconfig.json': { compilerOptions: { ...USUAL_OPTIONS, ...options } },
            'ormconfig.ts': dataSourceFile(),
            ...ENTITIES,
          });
          takePackages(project);
          expect(await runFirstTest(project)).to.contain('1 passing');
          expect(succeeded(await project.run('npx', 'mocha')).stdout).to.contain('1 passing');

          project.write({ ...SCENARIOS, 'src/types.ts': TYPE_TEST });
          const { stderr } = succeeded(await project.run('npm', 'run', 'seed:scenarios'));
          expect(stderr).to.contain('4 cases in 2 states (the minimum)');
          expect(project.has('library.sqlite')).to.equal(true);
          succeeded(await project.run('npx', 'tsc', '--noEmit'));
        });
      }
    });
  }

  it("passes a first test, and the docs' testing module, in a NestJS project with Jest", async () => {
    const project = create({
      'package.json': {
        name: 'app',
        scripts: { test: 'jest' },
        jest: { rootDir: 'src', testRegex: '.*\\.spec\\.ts$', transform: { '^.+\\.(t|j)s$': 'ts-jest' } },
      },
      'tsconfig.json': {
        compilerOptions: { ...USUAL_OPTIONS, isolatedModules: true, types: ['node', 'jest'] },
      },
      'src/app.module.ts': `import { Module } from '@nestjs/common';
        import { TypeOrmModule } from '@nestjs/typeorm';
        import { Author } from './author.entity';
        import { AuthorsService } from './authors.service';
        const database = TypeOrmModule.forRoot({
          ...${JSON.stringify(server.options)}, autoLoadEntities: true, synchronize: true,
        });
        @Module({ imports: [database, TypeOrmModule.forFeature([Author])], providers: [AuthorsService] })
        export class AppModule {}`,
      'src/authors.service.ts': `import { Injectable } from '@nestjs/common';
        import { InjectRepository } from '@nestjs/typeorm';
        import { Repository } from 'typeorm';
        import { Author } from './author.entity';
        @Injectable()
        export class AuthorsService {
          constructor(@InjectRepository(Author) private readonly authors: Repository<Author>) {}
          nameOf = async (id: number) => (await this.authors.findOneBy({ id }))?.name;
        }`,
      'src/author.entity.ts': ENTITIES['src/author.entity.ts'],
    });
    const nest = ['@nestjs/common@11', '@nestjs/core@11', '@nestjs/testing@11', '@nestjs/typeorm@11'];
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
    project.write(filesIn('docs/testing.md'));
    expect(succeeded(await project.run('npm', 'test', 'authors.service')).stderr).to.match(
      /Tests: +1 passed/,
    );
    succeeded(await project.run('npx', 'tsc', '--noEmit'));
  });

  it("passes a first test beside the ts-node of a project's mocha settings", async () => {
    const project = create({
      'package.json': { name: 'app' },
      '.mocharc.json': { require: 'ts-node/register' },
      'tsconfig.json': {
        compilerOptions: { ...USUAL_OPTIONS, module: 'commonjs', moduleResolution: 'node' },
      },
      'ormconfig.ts': dataSourceFile().replaceAll(".js'", "'"),
      ...Object.fromEntries(
        Object.entries(ENTITIES).map(([file, text]) => [file, text.replaceAll(".js'", "'")]),
      ),
    });
    await install(project, sources.tarball, ...TYPEORM, 'typescript@5', 'ts-node@10', 'mocha@11');
    expect(await runFirstTest(project)).to.contain('1 passing');
  });

  // The checkout's own Vitest is 3. This one compiles decorators by itself.
  it('passes a first test with Vitest 4', async () => {
    const project = create({
      'package.json': { name: 'app', type: 'module' },
      'tsconfig.json': { compilerOptions: USUAL_OPTIONS },
      'ormconfig.ts': dataSourceFile()
        .replace('Author, Book', 'Author')
        .replace(/.*book.entity.*/, ''),
      'src/author.entity.ts': ENTITIES['src/author.entity.ts'],
    });
    await install(project, sources.tarball, ...TYPEORM, 'vitest@4');
    expect(await runFirstTest(project))
      .to.match(/Tests .*1 passed/)
      .and.not.contain('deprecated');
  });
});
