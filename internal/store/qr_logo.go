package store

import (
	"context"

	"linkfold/internal/qr"
)

// qrLogoRow is the one row that qr_logo can hold, whose ID is 0.
type qrLogoRow struct {
	ID int `db:"id"`
	qr.StoredLogo
}

// QRLogo implements qr.Store.
func (c conn) QRLogo(ctx context.Context) (qr.StoredLogo, error) {
	return selectOne[qr.StoredLogo](ctx, c, "SELECT "+columnsOf[qr.StoredLogo]()+" FROM qr_logo WHERE id = 0")
}

// ReplaceQRLogo implements qr.Store.
func (s *Store) ReplaceQRLogo(ctx context.Context, logo *qr.StoredLogo) error {
	return s.transact(ctx, func(tx *Tx) error {
		if err := tx.LockAdministration(ctx); err != nil {
			return err
		}
		if _, err := tx.exec(ctx, "DELETE FROM qr_logo WHERE id = 0"); err != nil {
			return err
		}
		if logo != nil {
			if err := insertRow(ctx, tx.conn, "qr_logo", qrLogoRow{StoredLogo: *logo}, ""); err != nil {
				return err
			}
		}
		// Nodes read the logo whenever they read the domains.
		return tx.LogDomainChange(ctx)
	})
}
