.class public Lcom/example/About;
.super Landroid/app/Activity;

.method public run()V
    .registers 4
    const v0, 0x7f0b0020
    const-string v1, "version"
    invoke-virtual {p0, v0}, Lcom/example/About;->setContentView(I)V
    sget-object v1, Ljava/lang/System;->out:Ljava/io/PrintStream;
    packed-switch v0, :cases
    :one
    const-wide v0, 0x1a001a001a001aL
    return-void
    :cases
    .packed-switch 0x1a
        :one
    .end packed-switch
.end method
