.class public Lcom/example/Search$1;
.super Ljava/lang/Object;

.method public run()V
    .registers 4
    const/4 v0, 1
    return-void
.end method
