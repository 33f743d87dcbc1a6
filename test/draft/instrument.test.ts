import { compileFunction } from 'node:vm';
import { expect } from 'chai';
import ts from 'typescript';
import { instrument, RUNTIME } from '../../src/draft/trace/instrument';
import { Runtime } from '../../src/draft/trace/runtime';
import { Trace } from '../../src/draft/trace/trace';
import { withCallContext } from '../../src/testing/isolation/call-context';

/** Bodies of an async function. `log` notes the order of side effects, and gives its argument back. */
const PROGRAMS = {
  'short circuits': `return [log(0) && log(1), log('') || log(2), log(null) ?? log(3), log(0) ?? log(4), log(1) ? log(5) : log(6)];`,
  'optional chains': `const a = { b: null, f() { return this === a; } }, none = undefined;
    return [a.b?.c.d(log(1)), none?.[log(2)], a.f?.(), a.g?.(log(3)), a?.f(), (none?.x ?? a).f(), delete none?.x];`,
  'a chain that ends at its parentheses': `const none = undefined; return (none?.a).b;`,
  receivers: `const a = { f() { return this === a; } }; const { f } = a;
    return [a.f(), (a.f)(), a['f'](), f(), (0, a.f)(), (a.f || f)(), (true ? a.f : f)(), (a.f ?? f)()];`,
  'private members and super': `class A { name() { return 'a'; } }
    class B extends A { #n = 1; static s = [1].map((x) => x + 1); constructor(n) { const m = n * 2; super(); this.#n += m; }
      #twice(x) { return x * this.#n; } name() { return super.name() + this.#twice(2); } of(other) { return other.#n + other.#twice(1); } }
    return [new B(2).name(), new B(1).of(new B(3)), B.s];`,
  assignments: `let a = 1, b; const o = { n: 1, list: [] };
    a += log(2); b = a *= 2; o.n -= log(a); o.list[log(0)] = log('x'); o.n++; o.m ??= 4; [a, b] = [b + 1, a]; ({ n: b, z: a = 9 } = o);
    return [a, b, o];`,
  increments: `let s = '5', n = 1n, i = 0; const o = { n: '2', list: [1] }; s++; --n; o.n--; o.list[i++]++; return [s, n, o, i++, i];`,
  'a frozen object': `const o = Object.freeze({ n: 1 }); o.n = 2;`,
  literals: `const key = 'k', rest = { a: 1, get g() { return log('read'); } };
    const o = { key, [key + 1]: 2, ...rest, ...null, get lazy() { return 3; }, m() { return 4; }, f: () => 5, __proto__: { p: 6 } };
    return [{ ...o, m: o.m(), f: o.f.name }, o.p, [...'ab', , ...new Set([1])], \`\${key}\\n\${[1, 2]}\`, String.raw\`\\n\${1}\`];`,
  destructuring: `const { a = 1, b: { c }, ...others } = { b: { get c() { return log(2); } }, d: 3 }; const [x, , ...ys] = new Set([1, 2, 3]);
    const f = ({ n } = { n: 7 }, ...more) => [n, more]; return [a, c, others, x, ys, f(), f({ n: 1 }, 2), f.name, f.length];`,
  switches: `const f = (x) => { const seen = []; switch (log(x)) { case log(1): seen.push(1); case 2: seen.push(2); break; default: seen.push('d'); case NaN: seen.push('n'); } return seen; };
    return [1, 2, '1', NaN].map(f);`,
  loops: `const out = []; function* count() { try { yield 1; yield 2; yield 3; } finally { log('closed'); } }
    outer: for (const n of count()) { for (;;) { if (n === 2) break outer; out.push(n); continue outer; } }
    for (let i = 0; i < 2; i++) out.push(() => i); let n = 0; do n++; while (n < 3); for (const k in { a: 1 }) out.push(k);
    for await (const v of [Promise.resolve(8)]) out.push(v);
    return [out.map((each) => (typeof each === 'function' ? each() : each)), n];`,
  'array methods': `const list = [3, 1, 2], self = {};
    return [list.map(function (x, at, all) { return [x, at, all === list, this === self]; }, self), list.filter((x) => x > 1), list.find((x) => x < 3),
      list.findIndex((x) => x === 2), list.reduce((a, b) => a + b), list.flatMap((x) => [x, x]), list.every(Boolean), list.includes(1), list.sort(), list.reverse(), list.push(4)];`,
  promises: `const slow = async (x) => { await null; return log(x); };
    return [await Promise.all([slow(1), 2, slow(3)]), await slow(4).then((x) => x + 1), await Promise.reject(5).catch((x) => x), (await slow(6)) + (await slow(7))];`,
  operators: `return [1 + '2', '3' * 2, null == undefined, 1n + 2n, -'4', +true, !0, typeof missing, 2 ** 3, 'a' in { a: 1 }, Math.max(1, NaN), Number('5'), new Date(5) - 1];`,
  errors: `try { throw new RangeError(log('a')); } catch ({ message }) { log(message); } finally { log('b'); } null.x;`,
};

async function run(body: string, change: (code: string) => string) {
  const compilerOptions = { target: ts.ScriptTarget.ES2022, inlineSourceMap: true };
  const { outputText } = ts.transpileModule(`'use strict'; main(async () => { ${body} });`, {
    compilerOptions,
  });
  const effects: unknown[] = [];
  const log = (value: unknown) => (effects.push(value), value);
  const ending = await new Promise((resolve) => {
    const main = (program: () => Promise<unknown>) =>
      program().then(
        (value) => resolve({ value }),
        (error) => resolve({ error: String(error) }),
      );
    compileFunction(change(outputText), ['main', 'log', RUNTIME])(main, log, new Runtime());
  });
  return { ending, effects };
}

describe('instrumented code does what the original does', () => {
  for (const [name, body] of Object.entries(PROGRAMS)) {
    it(name, async () => {
      const original = await run(body, (code) => code);
      const instrumented = () => run(body, (code) => instrument(ts, code, 'program.ts'));
      const trace = new Trace(name, {} as never, Infinity);
      expect(await instrumented()).to.deep.equal(original);
      expect(await withCallContext({ attempt: trace }, instrumented)).to.deep.equal(original);
      expect(trace.features.size).to.be.above(0);
    });
  }
});
