import { IsInt, Length, Max, Min } from 'class-validator';
import { Not, type DataSource } from 'typeorm';
import { Coupon } from '../entities/coupon';
import { Order } from '../entities/order';

export class CouponRequest {
  @Length(4, 16) code!: string;
  @IsInt() @Min(1) @Max(1_000_000) basketCents!: number;
}

export class Coupons {
  constructor(private readonly dataSource: DataSource) {}

  async check({ code, basketCents }: CouponRequest) {
    const { manager } = this.dataSource;
    const coupon = await manager.findOneBy(Coupon, { code });
    if (!coupon) return 'unknown';
    if (coupon.expiresAt <= new Date()) return 'expired';
    if (basketCents < coupon.minimumCents) return 'basket too small';
    const uses = await manager.countBy(Order, { coupon: { id: coupon.id }, status: Not('cancelled') });
    return uses < coupon.usageLimit ? 'valid' : 'used up';
  }
}
