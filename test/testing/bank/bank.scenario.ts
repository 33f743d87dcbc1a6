import { IsInt, Max, Min } from 'class-validator';
import { Between, LessThan, MoreThan } from 'typeorm';
import { Case, Flow, Scenario, type Path } from 'typeorm-scenarios';
import { Account, Hold } from './entities';

export class WithdrawInput {
  @IsInt() accountId!: number;
  @IsInt() @Min(1) @Max(100) amount!: number;
}

@Scenario({ input: WithdrawInput })
export class Withdraw {
  @Case()
  overdrawn({ input, db, guard }: Path<WithdrawInput>) {
    const account = db.one(Account, { id: input.accountId });
    guard(account.balance, LessThan(input.amount));
    db.count(Account, {}, 2);
    return { account };
  }

  @Case()
  emptyBank({ db }: Path<WithdrawInput>) {
    db.none(Account);
  }

  @Case()
  held({ db, now }: Path<WithdrawInput>) {
    return { hold: db.one(Hold, { until: Between(now, now.plus({ minutes: 1 })) }) };
  }

  @Case()
  impossible({ input, guard }: Path<WithdrawInput>) {
    guard(input.amount, MoreThan(100));
  }

  @Flow()
  attempt({ input, db, when }: Path<WithdrawInput>) {
    if (when(input.amount, MoreThan(100), "bank's limit")) return 'never';
    const account = db.findOne(Account, { id: input.accountId });
    if (!account) return 'unknown';
    return when(account.balance, LessThan(input.amount), 'poor') ? 'refused' : 'paid';
  }
}
