import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import type { Browser, Page } from 'playwright-core';
import type { Plan } from '../../src/model/plan';
import { readModelFiles } from '../../src/read/model-file';
import { renderReport } from '../../src/report/html/render';
import { describeInBrowser, launchBrowser } from '../support/browser';
import { useProjects } from '../support/project';
import { BANK, BANK_PLAN, MARKUP } from './bank';
import { conflictTexts } from '../../src/explain/explain';

describeInBrowser('the HTML report', () => {
  const newProject = useProjects();
  let browser: Browser;
  let page: Page;
  let mishaps: string[];

  // One page serves all the tests, since each new one starts a process.
  before(async () => {
    browser = await launchBrowser();
    page = await browser.newPage();
    page.setDefaultTimeout(120_000);
    page.on('pageerror', (error) => mishaps.push(error.message));
    page.on('console', (message) => mishaps.push(message.text()));
    page.on('request', (request) => request.isNavigationRequest() || mishaps.push(request.url()));
  });
  after(() => browser?.close());

  beforeEach(async () => {
    mishaps = [];
    await page.setViewportSize({ width: 1280, height: 720 });
    await page.emulateMedia({ media: 'screen', colorScheme: 'light' });
  });
  afterEach(() => expect(mishaps).to.deep.equal([]));

  async function open(modelFile: object = BANK, plan: Plan = BANK_PLAN, address = '') {
    const project = newProject({ 'model.json': modelFile });
    const model = await readModelFiles([project.path('model.json')]);
    project.write({ 'report.html': renderReport(model, plan, BigInt(Date.now())) });
    await page.goto(pathToFileURL(project.path('report.html')).href + address);
  }

  const texts = (selector: string) => page.locator(selector).allTextContents();
  const shows = (name: string) => page.getByRole('heading', { level: 1, name, exact: true }).waitFor();
  const card = (table: string) =>
    page.locator('details', { has: page.locator('summary b', { hasText: table }) });
  const hitIds = (table: string) => card(table).locator('tr.hit td:nth-child(2)').allTextContents();

  async function select(name: string) {
    await page.locator('nav').getByRole('link', { name, exact: true }).click();
    await shows(name);
  }

  it('sets states and rows against one state per case, and lists what has no state', async () => {
    await open();
    expect(await texts('.brand p')).to.deep.equal([
      '4 cases in 2 states (the minimum)',
      '1 case with no state',
    ]);
    expect(await texts('.bar b')).to.deep.equal(['2', '4', '62', '≥ 70']);
    expect(await texts('.tile b')).to.deep.equal(['Group 1', 'Group 3']);
    expect(await texts('li.line > *')).to.deep.equal([
      'infeasible',
      'impossible',
      '1 is never 2',
      'dead path',
      'pay/known/special',
      'id is at most 99',
    ]);
  });

  it("highlights a case's rows in every table of its searches, by step", async () => {
    await open();
    await select('large payments');
    expect(await texts('.outcome')).to.deep.equal(['2 hits, wants = 2', '1 hit, wants >= 1']);
    expect(await card('account').locator('tr.hit .badge').allTextContents()).to.deep.equal(['1', '2']);
    expect(await hitIds('account')).to.deep.equal(['2']);
    expect(await hitIds('payment')).to.deep.equal(['31']);
    await page.getByLabel('Only hits').check();
    expect(await hitIds('payment')).to.deep.equal(['31', '56']);

    await select('pay/known/usual');
    expect(await texts('.inputs div > *')).to.deep.equal(['id', '1']);
    expect(await texts('tr.hit td')).to.deep.equal(['1', '1', 'Ada', 'NULL']);
    await page.goBack();
    await shows('large payments');
  });

  it('puts first the table in which a search finds nothing', async () => {
    const cases = [
      { name: 'no refund', steps: [{ search: 'SELECT * FROM payment WHERE amount < 0', count: '= 0' }] },
    ];
    const groups = [{ ...BANK_PLAN.groups[0]!, cases: [{ name: 'no refund', inputs: {} }] }];
    await open({ tables: BANK.tables, cases }, { ...BANK_PLAN, groups, unsolved: [] });
    await select('no refund');
    expect(await texts('summary b')).to.deep.equal(['payment', 'account']);
  });

  it('draws a flow with its dead paths, and leads from a path to its case', async () => {
    await open(BANK, BANK_PLAN, '#flow=pay');
    expect(await texts('.flow .branch')).to.deep.equal(['pay', 'unknown', 'known', 'usual', 'special']);
    expect(await texts('.flow li.dead > :first-child')).to.deep.equal(['special', 'dead path']);
    await page.locator('.flow').getByRole('link', { name: 'pay/known/usual' }).click();
    await shows('pay/known/usual');
    expect(await texts('.taken > .branch')).to.deep.equal(['known', 'usual']);
  });

  it("keeps users' text as text", async () => {
    await open();
    await select(MARKUP);
    await page.reload();
    await shows(MARKUP);
    expect(await texts('dd')).to.deep.equal([MARKUP]);
    expect(await texts('tr.hit td')).to.deep.equal(['1', '2', MARKUP, '3 days ago']);
    expect(await page.locator('img').count()).to.equal(0);
  });

  it('searches names and steps, and selects by keyboard', async () => {
    await open();
    await page.keyboard.press('/');
    await page.keyboard.type('PAY :id <');
    expect(await texts('nav .case:visible')).to.deep.equal(['pay/known/usual']);
    await page.getByRole('searchbox').fill('pay/');
    expect(await texts('[role=status]')).to.deep.equal(['3 cases found']);
    await page.keyboard.press('Enter');
    await shows('pay/known/usual');
    await page.keyboard.press('ArrowDown');
    await shows('Group 3');
    await page.keyboard.press('Tab');
    expect(await page.locator('nav :focus').count()).to.equal(0);
  });

  it('follows the colour scheme', async () => {
    await open();
    const background = () => page.evaluate('getComputedStyle(document.body).backgroundColor');
    expect(await background()).to.equal('rgb(246, 247, 249)');
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).to.equal('rgb(18, 21, 27)');
  });

  it('draws one page of a table, with 1,000 cases and 20,000 rows', async () => {
    const steps = [{ search: 'SELECT * FROM account WHERE id = :id', count: '= 1' }];
    const cases = Array.from({ length: 1000 }, (_, at) => ({
      name: `case ${at}`,
      inputs: { id: { type: 'int' } },
      steps,
    }));
    const group = {
      id: 1,
      rows: { account: Array.from({ length: 20_000 }, (_, at) => ({ id: at + 1, holder: `Holder ${at}` })) },
      cases: cases.map(({ name }, at) => ({ name, inputs: { id: at * 20 + 1 } })),
    };
    await open({ tables: BANK.tables, cases }, { ...BANK_PLAN, groups: [group], unsolved: [] });
    await page.getByRole('searchbox').fill('case 900');
    await select('case 900');
    expect(await hitIds('account')).to.deep.equal(['18001']);
    await page.getByRole('button', { name: 'Last' }).click();
    expect(await texts('.pager .muted')).to.deep.equal(['19,976–20,000 of 20,000']);
    expect(await page.locator('tbody tr').count()).to.equal(25);
  });

  it('shows a plan with no states, and an address that names nothing', async () => {
    await open(BANK, { ...BANK_PLAN, groups: [], cutShort: true }, '#case=gone%');
    await shows('Overview');
    expect(await texts('.brand p')).to.deep.equal([
      'No case has a state',
      '1 case with no state: a time limit cut the search short',
    ]);
    expect(await texts('.notice')).to.have.length(2);
    expect((await texts('.notice'))[0]).to.contain('This report has no case "gone%"');
  });

  it('opens the case of the very name that was typed, and goes back from it', async () => {
    const cases = ['paid twice', 'paid'].map((name) => ({ name, steps: [] }));
    const groups = [{ id: 1, rows: {}, cases: cases.map(({ name }) => ({ name, inputs: {} })) }];
    await open({ tables: BANK.tables, cases }, { ...BANK_PLAN, groups, unsolved: [] });
    await page.getByRole('searchbox').fill('paid');
    await page.keyboard.press('Enter');
    await shows('paid');
    await page.goBack();
    await shows('Overview');
  });

  it("names a dead path's conflict and its counts, and finds a path by its outcome", async () => {
    const project = newProject({ 'model.json': BANK });
    const read = await readModelFiles([project.path('model.json')]);
    const cases = read.cases.map((each) => ({
      ...each,
      outcome: each.name === 'pay/unknown' ? "'used up'" : undefined,
    }));
    const model = { ...read, cases };
    project.write({
      'report.html': renderReport(model, BANK_PLAN, 0n, await conflictTexts(BANK_PLAN, model, {})),
    });
    await page.goto(pathToFileURL(project.path('report.html')).href);
    await select('pay/known/special');
    expect((await texts('.notice'))[0]).to.match(/:id >= 100[^]*at most 99/);
    expect(await texts('.outcome')).to.deep.equal(['must find exactly 1 row', 'guard']);
    await page.getByRole('searchbox').fill('used up');
    await page.keyboard.press('Enter');
    await shows('pay/unknown');
    expect(await texts('.flow .returns')).to.deep.equal(["'used up'"]);
  });

  it('cuts off neither a flow on a narrow screen, nor a long cell, nor a printed page', async () => {
    const labels = Array.from({ length: 8 }, (_, at) => `a branch with a rather long label ${at}`);
    const edges = labels.map((id, at) => ({ id, from: `n${at}`, to: `n${at + 1}` }));
    const name = ['deep', ...labels].join('/');
    const account = Array.from({ length: 25 }, (_, at) => ({ id: at + 1, holder: 'word '.repeat(50) }));
    const groups = [{ id: 1, rows: { account }, cases: [{ name, inputs: {} }] }];
    await page.setViewportSize({ width: 1024, height: 500 });
    await open(
      { tables: BANK.tables, flows: [{ name: 'deep', start: 'n0', edges }] },
      { ...BANK_PLAN, groups, unsolved: [] },
    );
    await select(name);
    const cutOff =
      "[...document.querySelectorAll('.flow, td')].filter((each) => each.scrollWidth > each.clientWidth).length";
    expect(await page.evaluate(cutOff)).to.equal(0);
    await page.emulateMedia({ media: 'print' });
    expect(await page.evaluate('document.body.offsetHeight')).to.be.above(1000);
  });
});
