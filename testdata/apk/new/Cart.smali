.class public Lcom/example/Cart;
.super Lcom/example/Base;

.method public run()V
    .registers 4
    new-instance v0, Lcom/example/Prices;
    return-void
.end method
