import { SourceMap } from 'node:module';
import type TS from 'typescript';
import { entry } from '../../model/memo';
import type { TypeScript } from '../../project/typescript/options';
import { SITES, type Site } from './sites';
import { collapseWhitespace } from '../../model/text';

/** The global through which instrumented code finds the runtime. */
export const RUNTIME = '__typeormScenarios';

/** The variables that a declaration binds, each with the keys that lead to its value. */
export type Bindings = readonly (readonly [name: string, ...keys: (string | number)[]])[];

const OPERATORS = new Set(['+', '-', '*', '/', '%', '<', '<=', '>', '>=', '==', '!=', '===', '!==']);
const ASSIGNMENTS = new Set(['=', '+=', '-=', '*=', '/=']);
const $ = RUNTIME;
const json = JSON.stringify;

type Link = TS.PropertyAccessExpression | TS.ElementAccessExpression | TS.CallExpression;

/**
 * Rewrites the functions of a compiled module, so that each value travels with its origin. `plain` gives code that does
 * what a node does. `traced` gives code for a `Traced` around an expression's value. Variables and objects hold plain
 * values only, so code that is not instrumented sees no difference.
 */
class Instrumenter {
  /** How many functions lie around the current node. */
  private depth = 0;
  private owner: number | undefined;

  constructor(
    private readonly ts: TypeScript,
    private readonly source: TS.SourceFile,
    private readonly lineOf: (node: TS.Node) => number,
  ) {}

  private get frame(): string {
    return `${$}Frame${this.depth}`;
  }

  private site(kind: Site['kind'], node: TS.Node, text = node.getText()): number {
    const id = SITES.length;
    // The compiler has put the name of its module before each import.
    const written = text.replace(/\(0, \w+\.(\w+)\)/g, '$1').replace(/\b(?:\w+_\d+|exports)\./g, '');
    SITES.push({
      id,
      kind,
      file: this.source.fileName,
      line: this.lineOf(node),
      text: collapseWhitespace(written),
      owner: this.owner,
    });
    return id;
  }

  /** The node's text, with each child rewritten. */
  private spliced(node: TS.Node, rewrite: (child: TS.Node) => string | undefined = () => undefined): string {
    let [text, from] = ['', node === this.source ? 0 : node.getStart()];
    this.ts.forEachChild(node, (child) => {
      text += this.source.text.slice(from, child.getStart()) + (rewrite(child) ?? this.plain(child));
      from = child.end;
    });
    return text + this.source.text.slice(from, node.end);
  }

  plain(node: TS.Node): string {
    const { ts } = this;
    if (ts.isFunctionLike(node) && 'body' in node && node.body) return this.function(node, node.body);
    if (this.depth === 0) return this.isCompilersOwn(node) ? node.getText() : this.spliced(node);
    // These need a reference, which a rewritten optional chain is not.
    if (ts.isDeleteExpression(node) || ts.isTaggedTemplateExpression(node)) return node.getText();
    if (this.isTarget(node)) return node.getText();
    const isMember = this.isLink(node) && !ts.isCallExpression(node) && !ts.isOptionalChain(node);
    const traced =
      isMember || ts.isIdentifier(node) || ts.isParenthesizedExpression(node)
        ? undefined
        : this.modelled(node);
    return traced === undefined ? (this.statement(node) ?? this.spliced(node)) : `${traced}.value`;
  }

  private traced(node: TS.Expression): string {
    return this.modelled(node) ?? `${$}.of((${this.plain(node)}))`;
  }

  /** The helpers that TypeScript emits, and the decorators that they apply. */
  private isCompilersOwn(node: TS.Node): boolean {
    const { ts } = this;
    const name = ts.isVariableDeclaration(node)
      ? node.name
      : ts.isCallExpression(node)
        ? node.expression
        : undefined;
    return name !== undefined && ts.isIdentifier(name) && name.text.startsWith('__');
  }

  /** A pattern that is assigned to, which looks like an object or an array. */
  private isTarget(node: TS.Node): boolean {
    const { ts } = this;
    if (!ts.isObjectLiteralExpression(node) && !ts.isArrayLiteralExpression(node)) return false;
    const { parent } = node;
    if (ts.isBinaryExpression(parent)) return parent.left === node && parent.operatorToken.getText() === '=';
    return (ts.isForOfStatement(parent) || ts.isForInStatement(parent)) && parent.initializer === node;
  }

  private isLink(node: TS.Node): node is Link {
    const { ts } = this;
    return (
      ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) || ts.isCallExpression(node)
    );
  }

  /** Only the class's own code can follow `super` or a `#name`. */
  private isPrivate(node: TS.Node): node is Link {
    const { ts } = this;
    if (!this.isLink(node)) return false;
    return (
      node.expression.kind === ts.SyntaxKind.SuperKeyword ||
      (ts.isPropertyAccessExpression(node) && ts.isPrivateIdentifier(node.name))
    );
  }

  private function(node: TS.SignatureDeclaration, body: TS.Node): string {
    const { ts } = this;
    const site = this.site('block', node, ts.getNameOfDeclaration(node)?.getText() ?? 'a callback');
    const outer = this.depth === 0 ? 'undefined' : this.frame;
    const bindings = node.parameters.flatMap((each, at) =>
      each.dotDotDotToken ? [] : this.bindings(each.name, [at]),
    );
    const around = this.owner;
    [this.depth, this.owner] = [this.depth + 1, site];
    const start = `{ const ${this.frame} = ${$}.enter(${site}, ${outer}, ${json(bindings)});`;
    const text = ts.isBlock(body)
      ? start + this.spliced(body).slice(1)
      : `${start} return ${$}.leave(${this.frame}, ${this.traced(body as TS.Expression)}); }`;
    [this.depth, this.owner] = [this.depth - 1, around];
    return this.source.text.slice(node.getStart(), body.getStart()) + text;
  }

  private bindings(name: TS.BindingName, keys: readonly (string | number)[] = []): Bindings {
    const { ts } = this;
    if (ts.isIdentifier(name)) return [[name.text, ...keys]];
    return name.elements.flatMap((element, at) => {
      if (ts.isOmittedExpression(element) || element.dotDotDotToken) return [];
      const property = element.propertyName ?? element.name;
      const key = ts.isArrayBindingPattern(name) ? at : 'text' in property ? property.text : undefined;
      return key === undefined ? [] : this.bindings(element.name, [...keys, key]);
    });
  }

  private test(condition: TS.Expression): string {
    return `${$}.test(${this.site('condition', condition)}, ${this.traced(condition)})`;
  }

  /** A function or a class takes its name from where it stands, so it must not be wrapped. */
  private isNamedByPlace(node: TS.Node): boolean {
    return this.ts.isFunctionLike(node) || this.ts.isClassExpression(node);
  }

  private statement(node: TS.Node): string | undefined {
    const { ts, frame } = this;
    const replacing = (part: TS.Node, rewrite: () => string): string =>
      this.spliced(node, (child) => (child === part ? rewrite() : undefined));
    if (ts.isIfStatement(node) || ts.isWhileStatement(node) || ts.isDoStatement(node))
      return replacing(node.expression, () => this.test(node.expression));
    if (ts.isForStatement(node)) {
      const { condition } = node;
      if (condition) return replacing(condition, () => this.test(condition));
      return replacing(node.statement, () => `{ ${$}.checkTime(); ${this.plain(node.statement)} }`);
    }
    if (ts.isReturnStatement(node) && node.expression)
      return `return ${$}.leave(${frame}, ${this.traced(node.expression)});`;
    if (ts.isVariableDeclaration(node) && node.initializer && !this.isNamedByPlace(node.initializer))
      return `${node.name.getText()} = ${$}.bind(${frame}, ${json(this.bindings(node.name))}, ${this.traced(node.initializer)})`;
    if (ts.isForOfStatement(node) && !node.awaitModifier && ts.isVariableDeclarationList(node.initializer)) {
      const bindings = json(node.initializer.declarations.flatMap(({ name }) => this.bindings(name)));
      const site = this.site('block', node, `the loop over ${node.expression.getText()}`);
      return replacing(
        node.expression,
        () => `${$}.iterate(${site}, ${frame}, ${bindings}, ${this.traced(node.expression)})`,
      );
    }
    if (ts.isCatchClause(node))
      return replacing(
        node.block,
        () => `{ ${$}.reach(${this.site('catch', node, 'catch')});${this.spliced(node.block).slice(1)}`,
      );
    if (ts.isSwitchStatement(node))
      return replacing(
        node.expression,
        () => `(${$}.bind(${frame}, [['${node.pos}']], ${this.traced(node.expression)}), true)`,
      );
    if (ts.isCaseClause(node)) {
      const { pos, expression } = node.parent.parent;
      const site = this.site('condition', node, `${expression.getText()} === ${node.expression.getText()}`);
      const subject = `${frame}.get('${pos}')`;
      return replacing(
        node.expression,
        () => `${$}.test(${site}, ${$}.binary(${site}, '===', ${subject}, ${this.traced(node.expression)}))`,
      );
    }
    return undefined;
  }

  private list(items: readonly TS.Expression[]): string {
    const each = (item: TS.Expression): string =>
      this.ts.isSpreadElement(item) ? `...${$}.items(${this.traced(item.expression)})` : this.traced(item);
    return `[${items.map(each).join(', ')}]`;
  }

  /** The traced form of an expression that the runtime can follow. */
  private modelled(node: TS.Node): string | undefined {
    const { ts } = this;
    if (ts.isParenthesizedExpression(node)) return this.modelled(node.expression);
    if (ts.isIdentifier(node)) return `${$}.read(${this.frame}, ${json(node.text)}, ${node.text})`;
    if (this.isLink(node)) return this.link(node);
    if (ts.isBinaryExpression(node)) return this.binary(node);
    if (ts.isConditionalExpression(node))
      return `(${this.test(node.condition)} ? ${this.traced(node.whenTrue)} : ${this.traced(node.whenFalse)})`;
    if (ts.isPrefixUnaryExpression(node) && /^[!+-]$/.test(ts.tokenToString(node.operator) ?? ''))
      return `${$}.unary(${this.site('operation', node)}, '${ts.tokenToString(node.operator)}', ${this.traced(node.operand)})`;
    if (ts.isAwaitExpression(node))
      return `${$}.resume(${$}.hold(${this.traced(node.expression)}), await ${$}.held.value)`;
    if (ts.isNewExpression(node))
      return `${$}.construct(${this.traced(node.expression)}, ${this.list(node.arguments ?? [])})`;
    if (ts.isTemplateExpression(node)) {
      const spans = node.templateSpans.map(
        ({ expression, literal }) => `, ${this.traced(expression)}, ${$}.of(${json(literal.text)})`,
      );
      return `${$}.text([${$}.of(${json(node.head.text)})${spans.join('')}])`;
    }
    if (ts.isArrayLiteralExpression(node) && !node.elements.some(ts.isOmittedExpression))
      return `${$}.array(${this.list(node.elements)})`;
    if (ts.isObjectLiteralExpression(node))
      return `${$}.object(${this.spliced(node, (child) => this.property(child))})`;
    return this.increment(node);
  }

  private property(node: TS.Node): string | undefined {
    const { ts } = this;
    if (ts.isSpreadAssignment(node)) return `...${$}.properties(${this.traced(node.expression)})`;
    if (ts.isShorthandPropertyAssignment(node)) return `[${json(node.name.text)}]: ${this.traced(node.name)}`;
    if (!ts.isPropertyAssignment(node)) return undefined;
    const isPlain = this.isNamedByPlace(node.initializer) || node.name.getText().includes('__proto__');
    return `${ts.isComputedPropertyName(node.name) ? this.plain(node.name) : node.name.getText()}: ${isPlain ? this.plain(node.initializer) : this.traced(node.initializer)}`;
  }

  private key(node: TS.PropertyAccessExpression | TS.ElementAccessExpression): string {
    return this.ts.isPropertyAccessExpression(node)
      ? json(node.name.text)
      : `(${this.plain(node.argumentExpression)})`;
  }

  private unparenthesized(node: TS.Node): TS.Node {
    return this.ts.isParenthesizedExpression(node) ? this.unparenthesized(node.expression) : node;
  }

  private link(node: Link): string | undefined {
    const { ts } = this;
    const before = node.expression;
    if ((this.isPrivate(node) as boolean) || /^(import|eval|require)$/.test(before.getText()))
      return undefined;
    const isOwnMethod = ts.isCallExpression(node) && this.isPrivate(before) && !ts.isCallExpression(before);
    if (isOwnMethod && !/^(this|super)$/.test(before.expression.getText())) return undefined;
    // Only a call of a property has a receiver. `(a.b ?? c)()` has none.
    const isBare = ts.isCallExpression(node) && !this.isLink(this.unparenthesized(before));
    const subject = isOwnMethod
      ? `${$}.method(this, ${before.getText()})`
      : isBare
        ? `${$}.of((${this.plain(before)}))`
        : this.traced(before);
    const follow = (from: string): string =>
      ts.isCallExpression(node)
        ? `${$}.call(${this.site('operation', node)}, ${from}, ${this.list(node.arguments)})`
        : ts.isElementAccessExpression(node)
          ? `${$}.at(${this.site('operation', node)}, ${from}, ${this.traced(node.argumentExpression)})`
          : `${$}.get(${from}, ${this.key(node)})`;
    if (!ts.isOptionalChain(node)) return follow(subject);
    const stops = node.questionDotToken
      ? `!${$}.isSet(${this.site('null test', before)}, ${subject})`
      : `${$}.hold(${subject}) === ${$}.skipped`;
    return `(${stops} ? ${$}.skipped : ${follow(`${$}.held`)})`;
  }

  private binary(node: TS.BinaryExpression): string | undefined {
    const { left, right } = node;
    const op = node.operatorToken.getText();
    const computed = (operator: string, first: string): string =>
      `${$}.binary(${this.site('operation', node)}, '${operator}', ${first}, ${this.traced(right)})`;
    if (OPERATORS.has(op)) return computed(op, this.traced(left));
    if (op === '&&') return `(${this.test(left)} ? ${this.traced(right)} : ${$}.held)`;
    if (op === '||') return `(${this.test(left)} ? ${$}.held : ${this.traced(right)})`;
    if (op === '??')
      return `(${$}.isSet(${this.site('null test', left)}, ${this.traced(left)}) ? ${$}.held : ${this.traced(right)})`;
    if (!ASSIGNMENTS.has(op) || this.isNamedByPlace(right) || !this.isAssignable(left, op !== '='))
      return undefined;
    return this.assignment(left, op === '=' ? this.traced(right) : (old) => computed(op.slice(0, -1), old));
  }

  /** `value` is the new value's code, or makes that from the old value's. */
  private assignment(target: TS.Expression, value: string | ((old: string) => string)): string | undefined {
    const { ts } = this;
    const assigned = (old: string): string => (typeof value === 'string' ? value : value(old));
    if (ts.isIdentifier(target))
      return `${$}.assign(${this.frame}, ${json(target.text)}, ${$}.hold(${assigned(this.traced(target))}), ${target.text} = ${$}.held.value)`;
    if (!ts.isPropertyAccessExpression(target) && !ts.isElementAccessExpression(target)) return undefined;
    const key = this.key(target);
    return `${$}.set(${$}.hold(${this.traced(target.expression)}), ${key}, ${assigned(`${$}.get(${$}.held, ${key})`)})`;
  }

  /** A computed key may be evaluated only once, so such a target can be written but not updated. */
  private isAssignable(target: TS.Expression, isUpdate: boolean): boolean {
    const { ts } = this;
    if (this.isPrivate(target) as boolean) return false;
    return (
      ts.isIdentifier(target) ||
      ts.isPropertyAccessExpression(target) ||
      (!isUpdate && ts.isElementAccessExpression(target))
    );
  }

  /** `x++` or `--x` as a statement, where its own value is not used. */
  private increment(node: TS.Node): string | undefined {
    const { ts } = this;
    if (!ts.isPrefixUnaryExpression(node) && !ts.isPostfixUnaryExpression(node)) return undefined;
    const op = ts.tokenToString(node.operator);
    if (
      (op !== '++' && op !== '--') ||
      !ts.isExpressionStatement(node.parent) ||
      !this.isAssignable(node.operand, true)
    )
      return undefined;
    return this.assignment(node.operand, (old) => `${$}.increment('${op}', ${old})`);
  }
}

/** `code` is the compiler's output for `file`, with its source map inline. */
export function instrument(ts: TypeScript, code: string, file: string): string {
  const [text = '', encoded = ''] = code.split(/^\/\/# sourceMappingURL=data:application\/json;base64,/m);
  const map = new SourceMap(JSON.parse(Buffer.from(encoded, 'base64').toString()));
  const source = ts.createSourceFile(file, text, ts.ScriptTarget.Latest, true, ts.ScriptKind.JS);
  const lineOf = (node: TS.Node): number => {
    const { line, character } = source.getLineAndCharacterOfPosition(node.getStart());
    const found = map.findEntry(line, character);
    return ('originalLine' in found ? found.originalLine : line) + 1;
  };
  return new Instrumenter(ts, source, lineOf).plain(source);
}

const instrumented = new Map<unknown, boolean>();

/** A repository of the application's may have a `find` of its own, which is followed like any other function. */
export function isInstrumented(callee: unknown): boolean {
  return entry(instrumented, callee, () => Function.prototype.toString.call(callee).includes(RUNTIME));
}
