.class public Lcom/example/Prices;
.super Ljava/lang/Object;

.method public run()V
    .registers 4
    const-string v0, "total"
    return-void
.end method
