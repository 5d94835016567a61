.class public Lcom/example/Prices;
.super Ljava/lang/Object;

.method public run()V
    .registers 4
    const-string v0, "a discount"
    invoke-static {}, Lcom/example/Prices;->add()V
    return-void
.end method
