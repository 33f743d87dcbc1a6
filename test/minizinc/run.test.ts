import { expect } from 'chai';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Pool } from '../../src/minizinc/run/pool';
import { WasmEngine } from '../../src/minizinc/run/wasm';
import { modelFile, reasonsOf, searching, sizeOf, solveAndProve, solveJson } from '../plan/support';
import { BOOK_CASES, bookModel, books, IMPOSSIBLE } from '../support/book-model';

const MAXIMIZE = 'array [1..1] of var int: answer :: output_array([1..1]) = [x]; solve maximize x;';
const LARGEST = `var 1..9: x; var 0..9: n; constraint int_times(4, n, x); ${MAXIMIZE}`;
const PIGEONS = Array.from({ length: 30 }, (_, at) => `pigeon${at}`);
/** More pigeons than holes, which no search gets through. */
const ENDLESS = [
  ...PIGEONS.map((name) => `var 1..29: ${name};`),
  ...PIGEONS.flatMap((a, at) => PIGEONS.slice(0, at).map((b) => `constraint int_ne(${a}, ${b});`)),
  `var 1..2: x; ${MAXIMIZE}`,
].join('\n');

describe('the built-in solver', () => {
  const engine = new WasmEngine();
  const run = (model: string, effort = 100, signal = new AbortController().signal) =>
    engine.run({ model, effort, signal });
  const SOLVED = { status: 'finished', answer: [8] };
  after(() => engine.close());

  it('gives up after its effort, and claims no proof', async () => {
    expect(await run(ENDLESS)).to.deep.equal({ status: 'stopped', limit: 'effort', answer: undefined });
  });

  it('is ended in mid-search, and then solves the next model', async () => {
    expect(await run(ENDLESS, 1e8, AbortSignal.timeout(1500))).to.deep.equal({
      status: 'stopped',
      limit: 'time',
    });
    expect(await run(LARGEST)).to.deep.equal(SOLVED);
  });

  it('reports a failure, and then solves the next model', async () => {
    expect(await run('constraint nonsense;')).to.include({ status: 'crashed' });
    expect(await run(LARGEST)).to.deep.equal(SOLVED);
  });
});

describe('solving', () => {
  const { run } = Object.getOwnPropertyDescriptors(WasmEngine.prototype);
  const { isOutOfTime } = Object.getOwnPropertyDescriptors(Pool.prototype);
  afterEach(() => {
    Object.defineProperties(WasmEngine.prototype, { run });
    Object.defineProperties(Pool.prototype, { isOutOfTime });
  });

  it('blames a crash on the case that causes it, and solves the rest', async () => {
    WasmEngine.prototype.run = function (request) {
      const model = request.model.includes('poison') ? 'constraint nonsense;' : request.model;
      return run.value!.call(this, { ...request, model });
    };
    const plan = await solveAndProve(bookModel([...BOOK_CASES, books('poison', 'pages = 77', '= 3')]), {
      construct: false,
    });
    expect(plan.groups.flatMap(({ cases }) => cases)).to.have.lengthOf(BOOK_CASES.length);
    expect(plan.unsolved.map(({ name, detail }) => `${name}: ${detail}`).join()).to.match(
      /^poison: the solver crashed: .*nonsense/,
    );
  });

  for (const construct of [true, false]) {
    it(`gives the valid plan so far when time runs out, ${construct ? 'in' : 'without'} construction`, async () => {
      let looks = 0;
      Pool.prototype.isOutOfTime = function () {
        return (this.cutShort ||= ++looks > (construct ? 10 : 1));
      };
      const json = modelFile('core-0100');
      const plan = await solveAndProve(json, { jobs: 1, construct });
      const placed = plan.groups.flatMap(({ cases }) => cases).length;
      expect(plan.cutShort).to.equal(true);
      expect(placed).to.be.within(10, 99);
      expect(Object.values(reasonsOf(plan))).to.deep.equal(Array(json.cases.length - placed).fill('timeout'));
    });
  }

  it("keeps users' text in the comments of saved models", async () => {
    const text = 'x\nconstraint false; % */ "\\(1)';
    const tables = { 'a"b': { columns: { 'c;d': { type: 'string' } } } };
    const cases = [searching(text, `SELECT * FROM "a""b" WHERE "c;d" = '${text}'`, '= 2')];
    const emitMzn = mkdtempSync(join(tmpdir(), 'scenarios-mzn-'));
    const { groups } = await solveJson({ tables, cases }, { emitMzn, construct: false });
    const lines = readdirSync(emitMzn).flatMap((file) =>
      readFileSync(join(emitMzn, file), 'utf8').split('\n'),
    );
    rmSync(emitMzn, { recursive: true });
    expect(groups[0]?.rows['a"b']).to.deep.equal([{ 'c;d': text }, { 'c;d': text }]);
    expect(lines.filter((line) => line.includes('constraint false')).map((line) => line[0]))
      .to.include('%')
      .and.not.include('c');
  });
});

const installed = Boolean(process.env.CI) || spawnSync('minizinc', ['--version']).status === 0;
for (const minizinc of installed ? ['minizinc'] : []) {
  describe('an installed MiniZinc', () => {
    it('solves and proves with Gecode', async () => {
      const plan = await solveAndProve(
        bookModel([...BOOK_CASES, IMPOSSIBLE, books('odd', 'pages * 2 = 7', '= 1')]),
        { minizinc, solver: 'gecode', construct: false },
      );
      expect(sizeOf(plan)).to.deep.equal({ states: 2, rows: 2 });
      expect(reasonsOf(plan)).to.deep.equal({ negative: 'infeasible', odd: 'infeasible' });
    });

    it('lists its solvers when it lacks the one asked for', async () => {
      expect(await solveJson(bookModel(), { minizinc, solver: 'oracle' }).catch(String)).to.match(
        /has no solver oracle[^]*gecode/,
      );
    });
  });
}

describe('a path that holds no MiniZinc', () => {
  it('is named', async () => {
    const minizinc = join(__dirname, 'no such program');
    expect(await solveJson(bookModel(), { minizinc }).catch(String)).to.include(
      `${minizinc} could not be run`,
    );
  });
});
