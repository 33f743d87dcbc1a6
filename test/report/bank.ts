import type { Plan } from '../../src/model/plan';

export const MARKUP = '</script><img src=x onerror="document.title=1"><!-- & #a=b%';

const LOOKUP = 'SELECT * FROM account WHERE id = :id';

/** A model file with a flow that has a dead path, a join, and a case with no solution. */
export const BANK = {
  tables: {
    account: {
      columns: {
        id: { type: 'int', primary: true },
        holder: { type: 'string' },
        closed: { type: 'timestamp', nullable: true },
      },
    },
    payment: {
      columns: {
        id: { type: 'int', primary: true },
        account_id: { type: 'int', references: 'account.id' },
        amount: { type: 'int' },
      },
    },
  },
  cases: [
    {
      name: 'large payments',
      steps: [
        {
          search: 'SELECT * FROM payment p JOIN account a ON a.id = p.account_id WHERE p.amount > 100',
          count: '= 2',
        },
        { search: 'SELECT * FROM account WHERE closed IS NOT NULL', count: '>= 1' },
      ],
    },
    {
      name: MARKUP,
      inputs: { who: { type: 'string' } },
      steps: [{ search: 'SELECT * FROM account WHERE holder = :who', count: '= 1' }],
    },
    { name: 'impossible', steps: [{ guard: '1 = 2' }] },
  ],
  flows: [
    {
      name: 'pay',
      inputs: { id: { type: 'int', min: 1, max: 99 } },
      start: 'start',
      edges: [
        { id: 'unknown', from: 'start', to: 'end', search: LOOKUP, count: '= 0' },
        { id: 'known', from: 'start', to: 'found', search: LOOKUP, count: '= 1' },
        { id: 'usual', from: 'found', to: 'end', guard: ':id < 100' },
        { id: 'special', from: 'found', to: 'end', guard: ':id >= 100' },
      ],
    },
  ],
};

export const BANK_PLAN: Plan = {
  groups: [
    {
      id: 1,
      rows: {
        account: [
          { id: 1, holder: 'Ada' },
          { id: 2, holder: MARKUP, closed: 'now-3d' },
        ],
        payment: Array.from({ length: 60 }, (_, at) => ({
          id: at + 1,
          account_id: 2,
          amount: at === 30 || at === 55 ? 500 : 5,
        })),
      },
      cases: [
        { name: 'large payments', inputs: {} },
        { name: MARKUP, inputs: { who: MARKUP } },
        { name: 'pay/known/usual', inputs: { id: 1 } },
      ],
    },
    { id: 3, rows: {}, cases: [{ name: 'pay/unknown', inputs: { id: 7 } }] },
  ],
  unsolved: [
    { name: 'impossible', reason: 'infeasible', detail: '1 is never 2' },
    { name: 'pay/known/special', reason: 'infeasible', detail: 'id is at most 99' },
  ],
  lowerBound: 2,
  perCaseRows: 70,
  cutShort: false,
};
