cluster: shop-east
