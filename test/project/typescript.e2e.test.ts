import { rmSync } from 'node:fs';
import { expect } from 'chai';
import { TSCONFIG } from '../support/library-app';
import { exited, succeeded, useProjects, type UserProject } from '../support/project';

const withOptions = (options: object) => ({ compilerOptions: { ...TSCONFIG.compilerOptions, ...options } });

/** Prints the design type of a property whose type is imported, which a per-file compiler cannot know. */
const printsType = (from: string) => `import 'reflect-metadata';
import { Status } from '${from}';
const Marked = (_target: object, _key: string) => {};
class Order {
  @Marked status!: Status;
}
console.log(Reflect.getMetadata('design:type', Order.prototype, 'status').name);
`;

const TEXT_ENUM = `export enum Status { Open = 'open' }`;

async function output(project: UserProject, flag = '--require') {
  const { stdout, stderr } = succeeded(await project.node(flag, 'typeorm-scenarios/register', 'main.ts'));
  expect(stderr, "Node's warnings").to.equal('');
  return stdout.trim();
}

describe('typeorm-scenarios/register', () => {
  const create = useProjects();

  for (const type of ['commonjs', 'module']) {
    for (const flag of ['--require', '--import']) {
      it(`gives decorator metadata for imported types, through tsconfig paths (${type}, ${flag})`, async () => {
        const project = create({
          'package.json': { type },
          'tsconfig.json': '\uFEFF{ // shared\r\n "extends": "./base.json", }',
          'base.json': withOptions({ paths: { '@app/*': ['./lib/*'] } }),
          'lib/index.ts': `export * from './status.js';`,
          'lib/status.ts': TEXT_ENUM,
          'main.ts': printsType('@app/index'),
        }).link();
        expect(await output(project, flag)).to.equal('String');
      });
    }

    it(`reports true lines (${type})`, async () => {
      const main = 'interface A {\n  a: 1;\n}\n\nthrow new Error("here");';
      const project = create({ 'package.json': { type }, 'main.ts': main }).link();
      const { stderr } = exited(1, await project.node('--import', 'typeorm-scenarios/register', 'main.ts'));
      expect(stderr).to.contain('main.ts:5:7');
    });
  }

  it('loads a mix of ES modules and CommonJS, each once', async () => {
    const project = create({
      'package.json': { type: 'module' },
      'tsconfig.json': TSCONFIG,
      'status.cts': `${TEXT_ENUM}\nconsole.log('loaded', Object.keys(require.cache).length > 0);`,
      'old.cts': `import { Status } from './status.cjs';\nexport const open = Status.Open;`,
      'plain.cjs': "exports.open = require('./status.cts').Status.Open;",
      'main.ts': `import old from './old.cjs';
        import plain from './plain.cjs';
        import { DataSource } from 'typeorm';
        const late = await import('./status.cjs');
        console.log(old.open, plain.open, late.default.Status.Open, DataSource.name);`,
    }).link();
    expect(await output(project, '--import')).to.equal('loaded true\nopen open open DataSource');
  });

  it("works beside another tool's hooks", async () => {
    const project = create({
      'package.json': { type: 'module' },
      'hooks.mjs': 'export const load = (url, context, next) => next(url, context);',
      'other.mjs': "(await import('node:module')).register('./hooks.mjs', import.meta.url);",
      'status.ts': TEXT_ENUM,
      'main.ts': printsType('./status.js'),
    }).link();
    const run = await project.node('--import=./other.mjs', '--import=typeorm-scenarios/register', 'main.ts');
    expect(succeeded(run).stdout).to.equal('String\n');
  });

  it('works with no tsconfig.json', async () => {
    const project = create({ 'package.json': {}, 'status.ts': TEXT_ENUM, 'main.ts': printsType('./status') });
    expect(await output(project.link())).to.equal('String');
  });

  it('resolves imports from baseUrl, and leaves the output folder alone', async () => {
    const project = create({
      'package.json': {},
      'tsconfig.json': withOptions({ baseUrl: '.', outDir: 'dist', incremental: true, declaration: true }),
      'src/status.ts': TEXT_ENUM,
      'main.ts': printsType('src/status'),
    }).link();
    expect(await output(project)).to.equal('String');
    expect(project.has('dist')).to.equal(false);
  });

  it('names the line of a syntax error', async () => {
    const project = create({ 'package.json': {}, 'main.ts': 'const a = 1;\nconst b = ;' }).link();
    const { stderr } = exited(1, await project.node('--require', 'typeorm-scenarios/register', 'main.ts'));
    expect(stderr).to.contain('main.ts:2: Expression expected.');
  });

  describe('its cache', () => {
    const spy = `console.log(Object.keys(require.cache).some((file) => file.endsWith('typescript.js')));`;
    const files = {
      'package.json': {},
      'tsconfig.json': TSCONFIG,
      'status.ts': TEXT_ENUM,
      'main.ts': printsType('./status') + spy,
    };

    it('spares the compiler until an imported type changes', async () => {
      const project = create(files).link();
      expect(await output(project)).to.equal('String\ntrue');
      expect(await output(project)).to.equal('String\nfalse');
      project.write({ 'status.ts': 'export enum Status { Open = 123456 }' });
      expect(await output(project)).to.equal('Number\ntrue');
    });

    it('notices a changed tsconfig.json', async () => {
      const project = create({ ...files, 'status.ts': 'export type Status = string | null;' }).link();
      expect(await output(project)).to.equal('Object\ntrue');
      project.write({ 'tsconfig.json': withOptions({ strict: false }) });
      expect(await output(project)).to.equal('String\ntrue');
    });

    it('notices a file that was missing', async () => {
      const project = create(files).link();
      rmSync(project.path('status.ts'));
      await project.node('--require', 'typeorm-scenarios/register', 'main.ts');
      expect(await output(project.write({ 'status.ts': TEXT_ENUM }))).to.equal('String\ntrue');
    });

    describe('after an edit to a file whose types no other needs', () => {
      const READS = `const fs = require('node:fs');
        const { readFileSync } = fs;
        fs.readFileSync = (path, ...rest) => {
          if (String(path).endsWith('lib.es5.d.ts')) console.log('whole program');
          return readFileSync(path, ...rest);
        };`;
      const leaf = (body: string) => `import { Case, type Path } from 'typeorm-scenarios';
        import { Level, Status } from './status';
        const Marked = (_target: object, _key: string) => {};
        export class Leaf {
          @Marked count!: number;
          @Marked since!: Date;
          @Case() open(_path: Path<Leaf>): void {}
        }
        ${body}`;
      let project: UserProject;
      const run = async (body: string) => {
        project.write({ 'leaf.ts': leaf(body) });
        const flags = ['--require=./reads.cjs', '--require=typeorm-scenarios/register'];
        return succeeded(await project.node(...flags, 'main.ts')).stdout.trim();
      };
      before(async () => {
        project = create({
          ...files,
          'reads.cjs': READS,
          'status.ts': `${TEXT_ENUM}\nexport const enum Level { Highest = 9 }`,
          'order.ts': printsType('./status'),
          'main.ts': `import './order';\nimport './leaf';`,
        }).link();
        expect(await run('')).to.equal('whole program\nString');
      });

      it('compiles that file alone, with its metadata and its true lines', async () => {
        const body = `const typeOf = (key: string) => Reflect.getMetadata('design:type', Leaf.prototype, key).name;
          console.log(typeOf('count'), typeOf('since'), Status.Open, /leaf.ts:(\\d+)/.exec(new Error().stack!)![1]);`;
        expect(await run(body)).to.equal('String\nNumber Date open 10');
      });

      it('compiles a new file alone too', async () => {
        project.write({ 'new.ts': `import { Status } from './status';\nconsole.log(Status.Open);` });
        const flags = ['--require=./reads.cjs', '--require=typeorm-scenarios/register'];
        expect(succeeded(await project.node(...flags, 'new.ts')).stdout.trim()).to.equal('open');
      });

      it('inlines a global constant that comes with a new file', async () => {
        project.write({
          'sizes.d.ts': 'declare const enum Size { Large = 7 }',
          'sized.ts': `import './status';\nconsole.log(Size.Large);`,
        });
        const run = await project.node('--require=typeorm-scenarios/register', 'sized.ts');
        expect(succeeded(run).stdout.trim()).to.equal('7');
      });

      it('reads the whole program once the file needs a type or a constant of another', async () => {
        expect(await run('console.log(Level.Highest);')).to.equal('String\nwhole program\n9');
        const body = `class Typed { @Marked status!: Status; }
          console.log(Reflect.getMetadata('design:type', Typed.prototype, 'status').name);`;
        expect(await run(body)).to.equal('String\nwhole program\nString');
      });

      it('compiles the others again if the file declares something global', async () => {
        expect(await run('declare global { type Name = string; }')).to.equal('whole program\nString');
      });
    });

    it('is not needed', async () => {
      const project = create(files).link();
      rmSync(project.path('node_modules/.cache'));
      project.write({ 'node_modules/.cache': 'a file, so no folder can be made' });
      expect(await output(project)).to.equal('String\ntrue');
    });
  });
});
